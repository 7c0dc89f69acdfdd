"""Distil the transformer into one static vector for each token, for the skim reader."""

from collections.abc import Callable, Mapping

import numpy as np

from altext.arrays import Floats, Mask, unit_rows

WIDTH = 256
# The transformer reads each token inside this neutral sentence; alone, a token looks like a title.
CARRIER = ("about this one :", ". that is all")
TOKENS_PER_STEP = 1024
WHITENING = 0.15
# Vocabularies list words from common to rare; the word at this rank counts half.
HALF_WEIGHT_RANK = 300
FRAGMENT_WEIGHT = 0.3


def distil_table(
    vocabulary: Mapping[str, int],
    inputs: Floats,
    read_in_carrier: Callable[[range], Floats],
    progress: Callable[[int, int], None],
) -> tuple[Floats, Floats]:
    """Join what goes into the transformer for each token with what comes out: (tokens, WIDTH).

    The table's axes come back too, in the transformer's own coordinates. They are principal axes, so the
    least difference in a processor's rounding turns them.
    """
    size = len(vocabulary)
    outputs = np.empty((size, inputs.shape[1]), np.float32)
    for start in range(0, size, TOKENS_PER_STEP):
        stop = min(start + TOKENS_PER_STEP, size)
        outputs[start:stop] = read_in_carrier(range(start, stop))
        progress(stop, size)

    is_word = _whole_words(vocabulary)
    outputs = _centred(outputs, is_word)
    variances, axes = _principal_axes(outputs[is_word])
    outputs = outputs @ (axes * (variances + 0.1 * variances.mean()) ** -WHITENING)
    outputs /= np.linalg.norm(outputs[is_word], axis=1).mean()

    joined = np.hstack([unit_rows(_centred(inputs[:size], is_word)), outputs])
    rank = np.cumsum(is_word)
    weights = np.where(is_word, rank / (rank + HALF_WEIGHT_RANK), FRAGMENT_WEIGHT).astype(np.float32)
    kept = _principal_axes(joined[is_word])[1][:, -WIDTH:]
    of_inputs, of_outputs = np.vsplit(kept, 2)
    return joined @ kept * weights[:, None], np.vstack([of_inputs, axes @ of_outputs])


def _whole_words(vocabulary: Mapping[str, int]) -> Mask:
    """WordPiece marks the pieces that continue a word, and SentencePiece those that start one."""
    word_start = "▁" if "▁" in vocabulary else ""
    is_word = np.zeros(len(vocabulary), bool)
    for token, index in vocabulary.items():
        letters = token.removeprefix(word_start)
        is_word[index] = token.startswith(word_start) and letters.isalpha() and len(letters) > 1
    return is_word


def _centred(vectors: Floats, is_word: Mask) -> Floats:
    vectors = unit_rows(vectors)
    centred: Floats = vectors - vectors[is_word].mean(axis=0)
    return centred


def _principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Variances in rising order, and their directions as columns."""
    return np.linalg.eigh(rows.T @ rows)
