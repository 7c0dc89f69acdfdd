"""Strategies that judge each row by one classifier's opinion of it."""

import numpy as np
from skactiveml.pool import ProbabilisticAL, UncertaintySampling, uncertainty_scores
from sklearn.metrics.pairwise import rbf_kernel

from altext.arrays import TINY, Floats
from altext.pool.rows import Matrix, Pool
from altext.pool.strategies.bridge import Opinion, utilities_by
from altext.pool.strategies.contract import Ranking

# ProbabilisticAL's memory is cubic in the classes, and its beta functions underflow among many labels.
MOST_CLASSES = 5
MOST_COUNTS = 300
ROWS_AT_ONCE = 2000


class LeastConfidence(Ranking):
    method = "least_confident"
    needs_sample = False

    def utilities(self, pool: Pool, rows: Matrix) -> Floats:
        strategy, opinion = (
            UncertaintySampling(self.method, random_state=0),
            Opinion(pool.probabilities(rows)),
        )
        return utilities_by(strategy, rows.shape[0], clf=opinion, fit_clf=False)

    def screen(self, probabilities: Floats) -> Floats:
        scores: Floats = uncertainty_scores(probabilities, method=self.method)
        return scores


class Margin(LeastConfidence):
    method = "margin_sampling"


class Entropy(LeastConfidence):
    method = "entropy"


class Probabilistic(Ranking):
    """The expected gain from one more label among those nearby (Kottke et al. 2016)."""

    def __init__(self, prior: float = 1.0, random_state: int | None = None) -> None:
        super().__init__(random_state)
        if not prior > 0:
            raise ValueError("prior must be above 0")
        self._prior = prior

    def utilities(self, pool: Pool, rows: Matrix) -> Floats:
        parts = (rows[start : start + ROWS_AT_ONCE] for start in range(0, rows.shape[0], ROWS_AT_ONCE))
        return np.concatenate([self._gains(_counts_near(pool, part)) for part in parts])

    def _gains(self, counts: Floats) -> Floats:
        if counts.shape[1] > MOST_CLASSES or counts.sum(axis=1).max() + self._prior > MOST_COUNTS:
            return gain_of_one_label(counts, self._prior)
        strategy = ProbabilisticAL(prior=self._prior, random_state=0)
        return utilities_by(strategy, len(counts), clf=Opinion(counts), fit_clf=False)


def gain_of_one_label(counts: Floats, prior: float) -> Floats:
    """ProbabilisticAL's utility in closed form: a label gains only if it puts its class in the lead."""
    leaders, beliefs = counts.argmax(axis=1), counts + prior
    leads = np.maximum(counts + 1 - counts.max(axis=1, keepdims=True), 0)
    leads[np.arange(len(counts)), leaders] = 0
    total = beliefs.sum(axis=1)
    gains: Floats = (beliefs * leads).sum(axis=1) / (total * (total + 1))
    return gains


def _counts_near(pool: Pool, rows: Matrix) -> Floats:
    """A Parzen classifier's own counts. Any other shares a kernel's count out by its probabilities."""
    if hasattr(pool.classifier, "predict_freq"):
        return np.asarray(pool.classifier.predict_freq(pool.readable(rows)), float)
    if not pool.labelled.any():
        return np.zeros((rows.shape[0], pool.classes))
    labelled = pool.features[np.flatnonzero(pool.labelled)]
    # The kernel is a quarter as wide as the mean squared distance between rows.
    squares = labelled.multiply(labelled) if hasattr(labelled, "multiply") else np.square(labelled)
    spread = float(squares.sum() / labelled.shape[0] - np.square(labelled.mean(axis=0)).sum())
    nearby = rbf_kernel(rows, labelled, gamma=2 / (spread + TINY)).sum(axis=1, keepdims=True)
    counts: Floats = nearby * pool.probabilities(rows)
    return counts
