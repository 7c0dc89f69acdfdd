"""The Parzen window classifier that makes every prediction, in the space of class scores."""

from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, softmax

BANDWIDTH = 0.5
# The scores' own opinion counts as this many labels, and so decides where the window is thin.
PRIOR_LABELS = 10
SLOPE = 2.0
# Chosen labels are a noisy guide to the class shares, so each class starts with this many.
SHARE_PRIOR = 5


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
        prior = softmax(SLOPE * scores + np.log(self.votes.sum(axis=0) + SHARE_PRIOR))
        counts = self.counts(scores) + PRIOR_LABELS * prior
        probabilities: Floats = counts / counts.sum(axis=1, keepdims=True)
        return probabilities
