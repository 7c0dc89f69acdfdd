"""Covariate shift: the stream has turned to a new subject or language. No label is needed to see that."""

from collections import deque

import numpy as np

from altext.arrays import Floats

# The stream's centre is the mean of at least the first of these many groups, and of about the second.
FEWEST_GROUPS, MOST_GROUPS = 3, 20
# A stream that goes back and forth between a few sources is not changing.
SUBJECTS_KEPT = 10


class CovariateShift:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._centre: Floats = np.zeros(1, np.float32)
        self._earlier: deque[Floats] = deque(maxlen=SUBJECTS_KEPT)
        self._groups = 0

    def observe(self, embeddings: Floats) -> bool:
        """Take in the unit vectors of the next group of reviews, and say whether their subject is new."""
        mean, is_new = embeddings.mean(axis=0), False
        if self._groups >= FEWEST_GROUPS and self._is_far(mean, self._centre):
            is_new = all(self._is_far(mean, centre) for centre in self._earlier)
            self._earlier.append(self._centre)
            self._groups = 0
        self._groups = min(self._groups, MOST_GROUPS) + 1
        self._centre = self._centre + (mean - self._centre) / self._groups
        return is_new

    def _is_far(self, mean: Floats, centre: Floats) -> bool:
        return bool(np.square(mean - centre).sum() > self._threshold * (1 - np.square(centre).sum()))
