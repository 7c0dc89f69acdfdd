"""The skim reader: which words and word pairs a review holds, and the mean of its token vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from altext.arrays import Floats, Ints, unit_rows
from altext.text.model import TextModel
from altext.text.tokens import clean

HASH_BITS = 19
# Below this code point, the tokenizer knows the letters.
FIRST_FOREIGN_CHARACTER = 0x300


class Review(NamedTuple):
    """One skimmed review."""

    tokens: Ints
    grams: Ints
    meaning: Floats

    @property
    def key(self) -> int:
        """Equal for reviews that the skim reader cannot tell apart."""
        return hash(self.grams.tobytes())

    def detached(self) -> "Review":
        """A compact copy that does not keep its whole batch in memory."""
        return Review(self.tokens.astype(np.int32), self.grams.copy(), self.meaning.copy())


@dataclass(frozen=True)
class Skimmed:
    """Reviews as the skim reader saw them. Nothing here depends on what was read before."""

    tokens: Sequence[Ints]
    grams: Ints
    """The features of the words and pairs in each review, each once, review after review."""
    bounds: Ints
    """Review i has grams[bounds[i]:bounds[i + 1]]."""
    meanings: Floats
    """(reviews, table width), at unit length."""

    @classmethod
    def of(cls, reviews: Iterable[Review]) -> "Skimmed":
        tokens, grams, meanings = zip(*reviews, strict=True)
        bounds = np.cumsum([0, *map(len, grams)], dtype=np.int32)
        return cls(tokens, np.concatenate(grams), bounds, np.array(meanings))

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def reviews(self) -> list[Review]:
        grams = (self.grams[start:stop] for start, stop in pairwise(self.bounds.tolist()))
        return list(map(Review, self.tokens, grams, self.meanings))

    def sum_by_review(self, values: Floats) -> Floats:
        """Add up values that are given for each gram: (..., grams) to (..., reviews)."""
        sums = np.zeros((*values.shape[:-1], len(self)), np.float32)
        filled = self.lengths > 0
        sums[..., filled] = np.add.reduceat(values, self.bounds[:-1][filled], axis=-1)
        return sums


class SkimReader:
    def __init__(self, model: TextModel) -> None:
        self._tokeniser = model.tokeniser
        self._table = model.table
        # Each token has its own feature; pairs and unknown characters are hashed into those after.
        self.features = self._tokeniser.size + 2**HASH_BITS

    def read(self, texts: Sequence[str]) -> Skimmed:
        """Skim one text or more."""
        texts = [clean(text) for text in texts]
        tokens = self._tokeniser.encode(texts)
        words = [self._spell_out_unknown(ids, text) for ids, text in zip(tokens, texts, strict=True)]
        rows = np.repeat(np.arange(len(words), dtype=np.uint32), [len(ids) for ids in words])
        word = np.concatenate(words, dtype=np.uint32, casting="unsafe")

        size = self._tokeniser.size
        pair = self._hashed(word[:-1] * np.uint32(1_000_003) + word[1:])
        within_review = rows[:-1] == rows[1:]
        foreign = word >= size
        word[foreign] = self._hashed(word[foreign])
        grams = _presence(
            np.concatenate([rows, rows[1:][within_review]]),
            np.concatenate([word, pair[within_review]]),
            (len(words), self.features),
        )
        return Skimmed(tokens, grams.indices, grams.indptr, unit_rows(grams[:, :size] @ self._table))

    def _hashed(self, codes: Ints) -> Ints:
        scrambled = codes * np.uint32(2_654_435_761)
        return (scrambled >> np.uint32(32 - HASH_BITS)) + np.uint32(self._tokeniser.size)

    def _spell_out_unknown(self, ids: Ints, text: str) -> Ints:
        """Emoji and many scripts all become one unknown token, so their characters count as words too."""
        if text.isascii() or self._tokeniser.unknown not in ids:
            return ids
        characters = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        foreign = characters[characters >= FIRST_FOREIGN_CHARACTER]
        return np.concatenate([ids, foreign + self._tokeniser.size])


def _presence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """One sort of packed keys drops the repeats far faster than SciPy's own summing of duplicates."""
    key_type = np.uint32 if shape[0] * shape[1] < 2**32 else np.uint64
    starts = np.arange(shape[0] + 1, dtype=key_type) * key_type(shape[1])
    keys = np.sort(rows * key_type(shape[1]) + columns)
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    keys = keys.compress(is_first)
    bounds = np.searchsorted(keys, starts).astype(np.int32)
    indices = (keys - np.repeat(starts[:-1], np.diff(bounds))).astype(np.int32)
    return sparse.csr_array((np.ones(len(keys), np.float32), indices, bounds), shape)
