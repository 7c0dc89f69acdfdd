"""Rows of features, and linear maps on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from altext.arrays import Floats, Ints
from altext.stream import kernels


@dataclass(frozen=True)
class Columns:
    """A few of the many sparse features. Weights are kept for these alone, so they stay small."""

    features: Ints
    among: int

    @classmethod
    def used_by(cls, rows: sparse.csr_array) -> "Columns":
        used = np.zeros(rows.shape[1], bool)
        used[rows.indices] = True
        return cls(np.flatnonzero(used), rows.shape[1])

    @cached_property
    def _numbers(self) -> Ints:
        numbers = np.full(self.among, -1, np.int32)
        numbers[self.features] = np.arange(len(self.features))
        return numbers

    def __len__(self) -> int:
        return len(self.features)

    def narrow(self, rows: sparse.csr_array) -> sparse.csr_array:
        """The rows that these columns were taken from, without the empty columns."""
        return sparse.csr_array(
            (rows.data, self._numbers.take(rows.indices), rows.indptr), (rows.shape[0], len(self))
        )

    def multiply(self, rows: sparse.csr_array, weights: Floats) -> Floats:
        """Any rows, times weights for these columns."""
        return kernels.multiply(rows.data, rows.indices, rows.indptr, self._numbers, weights)

    def carry(self, weights: Floats, onto: "Columns") -> Floats:
        """The same weights for other columns; those that are new get zero."""
        carried: Floats = np.pad(weights, ((0, 1), (0, 0)))[self._numbers[onto.features]]
        return carried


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
        return self.columns.multiply(features.grams, self.grams) + dense @ self.dense
