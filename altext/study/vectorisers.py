"""The textbook representations, as scikit-learn transformers of texts."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.utils.extmath import randomized_svd

from altext.arrays import Floats, unit_rows


class CooccurrenceEmbedding(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A text is the mean of its words' vectors, which come from an SVD of how often words stand together."""

    def __init__(
        self, dimensions: int = 100, window: int = 4, max_features: int = 5000, random_state: int = 0
    ) -> None:
        self.dimensions = dimensions
        self.window = window
        self.max_features = max_features
        self.random_state = random_state

    def fit(self, X: Sequence[str], y: object = None) -> Self:
        self.counter_ = CountVectorizer(max_features=self.max_features, dtype=np.float32).fit(X)
        association = _positive_mutual_information(self._cooccurrences(X))
        dimensions = min(self.dimensions, association.shape[0])
        directions, strengths, _ = randomized_svd(association, dimensions, random_state=self.random_state)
        self.vectors_ = directions * np.sqrt(strengths)
        # What all texts share would otherwise be most of each.
        self.centre_ = self._means(X).mean(axis=0)
        return self

    def transform(self, X: Sequence[str]) -> Floats:
        return unit_rows(self._means(X) - self.centre_)

    def _means(self, texts: Sequence[str]) -> Floats:
        return unit_rows(self.counter_.transform(texts) @ self.vectors_)

    def _cooccurrences(self, texts: Sequence[str]) -> sparse.csr_array:
        """(words, words): how often each pair lies within `window` words, in one text."""
        words_of, numbers = self.counter_.build_analyzer(), self.counter_.vocabulary_
        gap = [-1] * self.window
        words = np.fromiter(
            (number for text in texts for number in [*(numbers.get(w, -1) for w in words_of(text)), *gap]),
            np.int32,
        )
        counts = sparse.csr_array((len(numbers), len(numbers)), dtype=np.float32)
        for distance in range(1, self.window + 1):
            left, right = words[:-distance], words[distance:]
            known = (left >= 0) & (right >= 0)
            pairs = np.ones(known.sum(), np.float32), (left[known], right[known])
            counts += sparse.csr_array(pairs, counts.shape)
        return counts + counts.T


def _positive_mutual_information(counts: sparse.csr_array) -> sparse.csr_array:
    """Raw counts would give every direction to 'the' and 'of'."""
    totals, pairs = counts.sum(axis=0), counts.tocoo()
    surprise = np.log(pairs.data * totals.sum() / (totals[pairs.row] * totals[pairs.col]))
    return sparse.csr_array((np.maximum(surprise, 0), pairs.coords), counts.shape)


VECTORISERS: dict[str, Any] = {
    "counts": CountVectorizer,
    "tfidf": TfidfVectorizer,
    "ngrams": partial(TfidfVectorizer, ngram_range=(1, 2)),
    "svd": CooccurrenceEmbedding,
}
