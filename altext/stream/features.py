"""Rows of features, and linear maps on them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from altext.arrays import Floats, Ints


class Columns:
    """A few of the many sparse features, numbered from 1. Column 0 stands for all the others.

    Weights are kept for these alone, so their size follows the data and not the hash space.
    """

    def __init__(self, features: Ints, width: int) -> None:
        self.features = features
        self._numbers = np.zeros(width, np.int32)
        self._numbers[features] = np.arange(1, len(features) + 1)

    @classmethod
    def used_by(cls, rows: sparse.csr_array) -> "Columns":
        used = np.zeros(rows.shape[1], bool)
        used[rows.indices] = True
        return cls(np.flatnonzero(used), rows.shape[1])

    def narrow(self, rows: sparse.csr_array) -> sparse.csr_array:
        shape = rows.shape[0], len(self.features) + 1
        return sparse.csr_array((rows.data, self._numbers.take(rows.indices), rows.indptr), shape)

    def carry(self, weights: Floats, onto: "Columns") -> Floats:
        """The same weights for other columns; those that are new get zero."""
        return weights[np.concatenate([[0], self._numbers[onto.features]])]


@dataclass(frozen=True)
class Features:
    grams: sparse.csr_array
    """TF-IDF of words and pairs, at unit length."""
    meanings: Floats
    topics: Floats

    @property
    def dense(self) -> Floats:
        return np.hstack([self.meanings, self.topics])


@dataclass(frozen=True)
class Weights:
    """One score for each class from a row's features."""

    columns: Columns
    grams: Floats
    dense: Floats
    """For the meanings, then for the topics if these weights use them."""

    def score(self, features: Features) -> Floats:
        dense = features.dense[:, : len(self.dense)]
        scores: Floats = self.columns.narrow(features.grams) @ self.grams + dense @ self.dense
        return scores
