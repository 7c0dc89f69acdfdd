"""Our Parzen classifier as a classifier of feature rows, which is what a pool strategy expects."""

import numpy as np
from numpy.typing import ArrayLike

from altext.arrays import Floats
from altext.stream.strategies.adapter import ParzenEstimator

# The length of a row's scores, beside the length of one that its meaning has.
SCORE_WEIGHT = 0.3


class ScoreColumns(ParzenEstimator):
    """A row holds a review's class scores and then its meaning. The classifier reads the scores alone."""

    def joined(self, scores: Floats, meanings: Floats) -> Floats:
        return np.hstack([scores * self._factor, meanings], dtype=np.float32)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> ParzenEstimator:
        return super().fit(self._scores(X), y, sample_weight)

    def predict_freq(self, X: ArrayLike) -> Floats:
        return super().predict_freq(self._scores(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return super().predict_proba(self._scores(X))

    @property
    def _factor(self) -> float:
        return float(SCORE_WEIGHT / len(self.classes_) ** 0.5)

    def _scores(self, rows: ArrayLike) -> Floats:
        scores: Floats = np.asarray(rows)[:, : len(self.classes_)] / self._factor
        return scores
