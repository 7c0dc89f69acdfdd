"""The Parzen window classifier (Parzen 1962) that makes every prediction, in the space of class scores."""

from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, softmax
from altext.model.parameters import DEFAULTS, ParzenParameters


@dataclass(frozen=True)
class Parzen:
    """It counts the labels that lie near a review's scores.

    >>> scores = np.array([[1, -1], [-1, 1]], np.float32)
    >>> fit_parzen(scores, votes=np.eye(2, dtype=np.float32)).probabilities(scores).argmax(axis=1).tolist()
    [0, 1]
    """

    points: Floats
    """(window, classes): where each labelled review lies."""
    votes: Floats
    """(window, classes): its label, one-hot."""
    gamma: float
    """Of the RBF kernel."""
    prior_labels: float
    slope: float
    offsets: Floats

    def counts(self, scores: Floats) -> Floats:
        """How many labels of each class lie near each row."""
        # -gamma * |score - point|² as one matrix product.
        rows = np.column_stack([scores, np.square(scores).sum(axis=1), np.ones(len(scores), np.float32)])
        points = self.points
        columns = np.vstack([2 * points.T, -np.ones(len(points), np.float32), -np.square(points).sum(axis=1)])
        # The floor keeps far points from turning into denormal numbers, which are very slow.
        closeness = np.maximum(rows @ (self.gamma * columns), -60)
        counts: Floats = np.exp(closeness, out=closeness) @ self.votes
        return counts

    def probabilities(self, scores: Floats) -> Floats:
        return self._with_prior(self.counts(scores), scores)

    def left_out(self) -> Floats:
        """The probabilities of its own points, each without its own vote."""
        return self._with_prior(np.maximum(self.counts(self.points) - self.votes, 0), self.points)

    def _with_prior(self, counts: Floats, scores: Floats) -> Floats:
        counts = counts + self.prior_labels * softmax(self.slope * scores + self.offsets)
        probabilities: Floats = counts / counts.sum(axis=1, keepdims=True)
        return probabilities


def fit_parzen(points: Floats, votes: Floats, p: ParzenParameters = DEFAULTS.parzen) -> Parzen:
    labels, classes = votes.shape
    counts, offsets = votes.sum(axis=0), np.zeros(classes, np.float32)
    for _ in range(p.offset_steps):
        chances = softmax(p.slope * points + offsets)
        gradient = counts - chances.sum(axis=0) - p.offset_penalty * offsets
        curvature = 2 * (chances * (1 - chances)).sum(axis=0) + p.offset_penalty
        # Newton's steps overshoot where a class is nearly certain.
        offsets += np.clip(gradient / curvature, -0.5, 0.5)
    # The kernel narrows as the window grows, by Silverman's rule.
    gamma = max(labels, 1) ** 0.4 / (2 * p.bandwidth * classes)
    return Parzen(points, votes, float(gamma), p.prior_labels, p.slope, offsets)
