"""Notice that the stream has turned to a new subject or language. No label is needed for that."""

from collections import deque

import numpy as np

from altext.arrays import Floats, Mask

GROUP = 100
MEMORY = 2000
# The squared distance of a group's mean from the stream's, as a share of the reviews' own variance.
# Within one source it stays near 0.01.
CHANGE = 0.15
# A stream that goes back and forth between a few sources is not changing.
SUBJECTS_KEPT = 10
# On a new subject, guesses teach nothing for this many reviews, and are corrected up to this many.
STRANGE_REVIEWS = 500
LEANING_REVIEWS = 5000
LEAN_MEMORY = 200


class Subject:
    def __init__(self) -> None:
        self.centre: Floats = np.zeros(1, np.float32)
        self._earlier: deque[Floats] = deque(maxlen=SUBJECTS_KEPT)
        self._reviews = 0
        self._group_sum: Floats = np.zeros(1, np.float32)
        self._group_size = 0

    def observe(self, meanings: Floats) -> bool:
        """Take in the unit vectors of further reviews, and say whether their subject is new."""
        self._group_sum = self._group_sum + meanings.sum(axis=0)
        self._group_size += len(meanings)
        if self._group_size < GROUP:
            return False
        size, mean, new = self._group_size, self._group_sum / self._group_size, False
        self._group_sum, self._group_size = np.zeros(1, np.float32), 0
        if self._reviews >= 3 * GROUP and _is_far(mean, self.centre):
            new = all(_is_far(mean, centre) for centre in self._earlier)
            self._earlier.append(self.centre)
            self._reviews = 0
        self._reviews = min(self._reviews, MEMORY) + size
        self.centre = self.centre + (mean - self.centre) * size / self._reviews
        return new


class Lean:
    """A model of the old subject leans toward one class on the new, and must not teach itself that."""

    def __init__(self) -> None:
        self._reviews = 0
        self._mean: Floats = np.zeros(0, np.float32)

    def correct(self, scores: Floats, rows: Mask) -> tuple[Floats, Mask]:
        """The scores to learn from, and the rows that may be."""
        count = int(rows.sum())
        self._reviews += count
        if self._reviews < STRANGE_REVIEWS:
            return scores, np.zeros_like(rows)
        if self._reviews > LEANING_REVIEWS or not count:
            return scores, rows
        mean = scores[rows].mean(axis=0)
        if len(self._mean) == len(mean):
            mean = self._mean + min(1, count / LEAN_MEMORY) * (mean - self._mean)
        self._mean = mean
        return scores - mean, rows


def _is_far(mean: Floats, centre: Floats) -> bool:
    return bool(np.square(mean - centre).sum() > CHANGE * (1 - np.square(centre).sum()))
