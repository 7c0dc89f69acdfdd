"""Show scikit-activeml's strategies opinions that have been worked out already.

Its strategies take only dense rows and its own classifiers. So each row stands in for itself by its
number, and a classifier looks its figures up.
"""

from typing import Any

import numpy as np
from skactiveml.base import SkactivemlClassifier

from altext.arrays import Floats, Ints


class Opinion(SkactivemlClassifier):  # type: ignore[misc]
    def __init__(self, table: Floats, embedding: Floats | None = None) -> None:
        """`table` is (rows, classes): probabilities, or counts for `predict_freq`."""
        self.table, self.embedding = table, embedding
        self.classes_ = np.arange(table.shape[1])
        super().__init__(classes=self.classes_)

    def fit(self, X: Floats, y: Floats, sample_weight: Floats | None = None) -> "Opinion":
        raise TypeError("an opinion cannot be fitted")

    def predict_freq(self, X: Floats) -> Floats:
        return self.table[_numbers(X)]

    def predict_proba(self, X: Floats) -> Floats | tuple[Floats, Floats]:
        probabilities = self.table[_numbers(X)]
        return probabilities if self.embedding is None else (probabilities, self.embedding[_numbers(X)])

    def predict(self, X: Floats) -> Ints:
        likeliest: Ints = self.table[_numbers(X)].argmax(axis=1)
        return likeliest


def numbered(rows: int) -> dict[str, Floats]:
    """The `X` and `y` of so many unlabelled rows."""
    return {"X": np.arange(rows, dtype=float)[:, None], "y": np.full(rows, np.nan)}


def utilities_by(strategy: Any, rows: int, **arguments: Any) -> Floats:
    """Asking for a whole batch would copy every utility once for each pick."""
    utilities: Floats = strategy.query(**numbered(rows), return_utilities=True, **arguments)[1][0]
    return utilities


def _numbers(X: Floats) -> Ints:
    return X[:, 0].astype(int)
