"""The Parzen window classifier that makes every prediction, in the space of class scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from altext.arrays import Floats, softmax

BANDWIDTH = 0.5
# The scores' own opinion counts as this many labels, and so decides where the window is thin.
PRIOR_LABELS = 40
SLOPE = 2.0
OFFSET_PENALTY = 2
OFFSET_STEPS = 8
LONGEST_STEP = 0.5


@dataclass(frozen=True)
class Parzen:
    points: Floats
    """(window, classes): where each labelled review lies."""
    votes: Floats
    """(window, classes): its label, one-hot."""

    @property
    def gamma(self) -> float:
        """Of the RBF kernel. Its width shrinks with the window's size, by Silverman's rule."""
        labels, classes = self.votes.shape
        return float(max(labels, 1) ** 0.4 / (2 * BANDWIDTH * classes))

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
        prior = softmax(SLOPE * scores + self._offsets)
        counts = self.counts(scores) + PRIOR_LABELS * prior
        probabilities: Floats = counts / counts.sum(axis=1, keepdims=True)
        return probabilities

    @cached_property
    def _offsets(self) -> Floats:
        """Scores are centred on the stream, so a rare class needs an offset: a logistic fit on the window."""
        labels, offsets = self.votes.sum(axis=0), np.zeros(self.votes.shape[1], np.float32)
        for _ in range(OFFSET_STEPS):
            chances = softmax(SLOPE * self.points + offsets)
            gradient = labels - chances.sum(axis=0) - OFFSET_PENALTY * offsets
            curvature = 2 * (chances * (1 - chances)).sum(axis=0) + OFFSET_PENALTY
            offsets += np.clip(gradient / curvature, -LONGEST_STEP, LONGEST_STEP)
        return offsets
