"""Labels that have left the window go on training the projection, a little at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from scipy import sparse

from altext.arrays import TINY, Floats
from altext.stream.corpus import Corpus
from altext.stream.features import Columns, Weights
from altext.stream.window import Example, one_hot, skimmed

PENALTY = 1.0
ITERATIONS = 8
COLD_ITERATIONS = 20
PARTS = 8
# A fit is spread over the arrival of this share of the archive's size in new labels.
RENEWAL = 0.1
SMALLEST_RENEWAL = 200


class Archive:
    """A ridge fit of the old labels, which the window's own fit takes as its starting point."""

    def __init__(self, corpus: Corpus) -> None:
        self.weights: Weights | None = None
        self.size = 0
        """How many labels the weights were fitted on."""
        self._corpus = corpus
        self._steps: Iterator[bool] = iter(())
        self._steps_owed = 0.0

    def reset(self) -> None:
        self.weights, self.size, self._steps = None, 0, iter(())

    def advance(self, examples: Sequence[Example], classes: int, new_labels: int) -> None:
        """Work in proportion to the new labels, so that the stream never waits for a whole large fit."""
        if not examples:
            self.reset()
        elif len(examples) > 1.5 * self.size:
            self._steps = self._fit(examples, classes, COLD_ITERATIONS)
            list(self._steps)
        else:
            steps = PARTS + ITERATIONS + 2
            self._steps_owed += steps * min(1, new_labels / max(RENEWAL * len(examples), SMALLEST_RENEWAL))
            while self._steps_owed >= 1:
                self._steps_owed -= 1
                if not any(islice(self._steps, 1)):
                    self._steps = self._fit(examples, classes, ITERATIONS)

    def _fit(self, examples: Sequence[Example], classes: int, iterations: int) -> Iterator[bool]:
        """Conjugate gradients on the normal equations, for all classes at once. Yields between steps."""
        for example in examples:
            example.archived = True
        parts, size = [], -(-len(examples) // PARTS)
        for start in range(0, len(examples), size):
            parts.append(self._corpus.vocabulary.features(skimmed(examples[start : start + size])))
            yield True
        grams = sparse.vstack([part.grams for part in parts], format="csr")
        meanings = np.vstack([part.meanings for part in parts])
        del parts
        columns = Columns.used_by(grams)
        grams = columns.narrow(grams)
        split = grams.shape[1]

        def score(weights: Floats) -> Floats:
            scores: Floats = grams @ weights[:, :split].T + meanings @ weights[:, split:].T
            return scores

        def gather(errors: Floats) -> Floats:
            errors = errors - errors.mean(axis=0)
            return np.hstack([(grams.T @ errors).T, errors.T @ meanings])

        weights = np.zeros((classes, split + meanings.shape[1]), np.float32)
        if self.weights is not None:
            last = self.weights
            weights[:, :split] = last.columns.carry(last.grams, columns).T
            weights[:, split:] = last.dense.T
        residual = gather(one_hot(examples, classes) - score(weights)) - PENALTY * weights
        direction, size_before = residual.copy(), _row_products(residual, residual)
        for _ in range(iterations):
            yield True
            curved = gather(score(direction)) + PENALTY * direction
            step = size_before / (_row_products(direction, curved) + TINY)
            weights += step * direction
            residual -= step * curved
            size_now = _row_products(residual, residual)
            direction = residual + size_now / (size_before + TINY) * direction
            size_before = size_now
        self.weights = Weights(columns, weights[:, :split].T.copy(), weights[:, split:].T.copy())
        self.size = len(examples)


def _row_products(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)[:, None]
    return products
