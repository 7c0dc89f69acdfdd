"""Naive Bayes, taught by the learner's own guesses: this is how unlabelled reviews teach."""

import numpy as np

from altext.arrays import Floats, Mask, root_mean_square, softmax
from altext.stream import kernels
from altext.stream.corpus import FADE, HORIZON
from altext.text.skim import Skimmed

SMOOTHING = 2.0
SHARPNESS = 2
# It is blended in at full weight after this many reviews.
ENOUGH_REVIEWS = 1000
# With this many labels, guesses have half as much to add.
MANY_LABELS = 5000
# With many classes, features share counters, so that the table stays within this many.
MOST_COUNTERS = 2**24
FEATURE_BITS = 20
SCALE_MEMORY = 150
# Without this, the faint evidence of the first few guesses would be blown up to full size.
LEAST_SPREAD = 0.02


class SelfTaughtBayes:
    def __init__(self) -> None:
        self._counts = np.zeros((0, 2**FEATURE_BITS), np.float32)
        """(classes, features)"""
        self._totals = np.zeros(0, np.float32)
        self._reviews = 0.0
        self._centre: Floats = self._totals
        self._spread = 1.0

    @property
    def scaled(self) -> bool:
        return len(self._centre) == len(self._counts)

    def grow(self, classes: int) -> None:
        added = classes - len(self._counts)
        while classes * self._counts.shape[1] > MOST_COUNTERS:
            self._counts = np.add(*np.hsplit(self._counts, 2))
        if added:
            self._counts = np.pad(self._counts, ((0, added), (0, 0)))
            self._totals = np.pad(self._totals, (0, added))

    def learn(self, batch: Skimmed, scores: Floats, rows: Mask) -> None:
        """Count `rows` towards the class that `scores` favour, as far as that beats a blind guess."""
        if self._reviews > HORIZON:
            self._reviews *= FADE
            self._counts *= FADE
            self._totals *= FADE
        classes = len(self._counts)
        guesses = softmax(SHARPNESS * scores)
        best = guesses.argmax(axis=1)
        sureness = ((classes * guesses.max(axis=1) - 1) / (classes - 1) * rows).astype(np.float32)
        kernels.add_counts(batch.grams, batch.bounds, self._counts, best, sureness)
        self._totals += np.bincount(best, sureness * batch.lengths, classes)
        self._reviews += int(rows.sum())

    def evidence(self, batch: Skimmed) -> Floats:
        """Log-likelihood ratios, (reviews, classes), damped for long texts."""
        factors = (self._totals + 1).sum() / (self._totals + 1)
        sums = kernels.sum_log_counts(batch.grams, batch.bounds, self._counts, factors, SMOOTHING)
        sums -= sums.mean(axis=1, keepdims=True)
        evidence: Floats = sums / np.sqrt(batch.lengths + 1, dtype=np.float32)[:, None]
        return evidence

    def rescale(self, evidence: Floats) -> None:
        """Follow the centre and spread of the evidence on new reviews, which grow with the counts."""
        if len(evidence):
            rate = min(1.0, len(evidence) / SCALE_MEMORY) if self.scaled else 1.0
            before = self._centre if self.scaled else 0
            self._centre = (1 - rate) * before + rate * evidence.mean(axis=0)
            spread = root_mean_square(evidence - self._centre)
            self._spread = ((1 - rate) * self._spread**2 + rate * spread**2) ** 0.5

    def blend(self, scores: Floats, evidence: Floats, labels: int) -> Floats:
        """Mix the ridge's scores with the evidence, brought to the same scale."""
        weight = min(1.0, self._reviews / ENOUGH_REVIEWS) / (1 + labels / MANY_LABELS)
        opinion = (evidence - self._centre) / (self._spread + LEAST_SPREAD)
        return (scores + weight * opinion) / (1 + weight)
