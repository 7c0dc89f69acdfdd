"""Rows of features, and linear maps on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from altext.arrays import Floats, Ints
from altext.model.features import kernels


@dataclass(frozen=True)
class GramColumns:
    """A few of the many sparse features. Weights are kept for these alone, so they stay small."""

    features: Ints

    @classmethod
    def used_by(cls, rows: sparse.csr_array) -> "GramColumns":
        used = np.zeros(rows.shape[1], bool)
        used[rows.indices] = True
        return cls(np.flatnonzero(used))

    @cached_property
    def numbers(self) -> Ints:
        """For each feature, its place among the columns, or -1. The last entry stands for all later ones."""
        numbers = np.full(self.features.max(initial=0) + 2, -1, np.int32)
        numbers[self.features] = np.arange(len(self.features))
        return numbers

    def __len__(self) -> int:
        return len(self.features)

    def narrow(self, rows: sparse.csr_array) -> sparse.csr_array:
        """The rows that these columns were taken from, without the empty columns."""
        return sparse.csr_array(
            (rows.data, self.numbers.take(rows.indices), rows.indptr), (rows.shape[0], len(self))
        )

    def multiply(self, rows: sparse.csr_array, weights: Floats) -> Floats:
        """Any rows, times weights for these columns."""
        return kernels.multiply(rows.data, rows.indices, rows.indptr, self.numbers, weights)


@dataclass(frozen=True)
class Features:
    grams: sparse.csr_array
    """TF-IDF of words and pairs, at unit length."""
    lengths: Ints
    """How many grams each review has, known or not."""
    embeddings: Floats
    topics: Floats


@dataclass(frozen=True)
class Weights:
    """One score for each class from a row's features."""

    columns: GramColumns
    grams: Floats
    embeddings: Floats
    topics: Floats

    def score(self, features: Features) -> Floats:
        scores = self.columns.multiply(features.grams, self.grams) + features.embeddings @ self.embeddings
        return scores + features.topics @ self.topics if len(self.topics) else scores
