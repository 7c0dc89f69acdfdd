"""Naive Bayes, taught by the learner's own guesses: this is how unlabelled reviews teach."""

from dataclasses import dataclass, field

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


@dataclass
class SelfTaughtBayes:
    counts: Floats = field(default_factory=lambda: np.zeros((0, 2**FEATURE_BITS), np.float32))
    """(classes, features)"""
    totals: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    reviews: float = 0.0
    centre: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    spread: float = 1.0

    @property
    def scaled(self) -> bool:
        return len(self.centre) == len(self.counts)

    def grow(self, classes: int) -> None:
        added = classes - len(self.counts)
        while classes * self.counts.shape[1] > MOST_COUNTERS:
            self.counts = np.add(*np.hsplit(self.counts, 2))
        if added:
            self.counts = np.pad(self.counts, ((0, added), (0, 0)))
            self.totals = np.pad(self.totals, (0, added))

    def learn(self, batch: Skimmed, scores: Floats, rows: Mask) -> None:
        """Count `rows` towards the class that `scores` favour, as far as that beats a blind guess."""
        if self.reviews > HORIZON:
            self.reviews *= FADE
            self.counts *= FADE
            self.totals *= FADE
        classes = len(self.counts)
        guesses = softmax(SHARPNESS * scores)
        best = guesses.argmax(axis=1)
        sureness = ((classes * guesses.max(axis=1) - 1) / (classes - 1) * rows).astype(np.float32)
        kernels.add_counts(batch.grams, batch.bounds, self.counts, best, sureness)
        self.totals += np.bincount(best, sureness * batch.lengths, classes)
        self.reviews += int(rows.sum())

    def evidence(self, batch: Skimmed) -> Floats:
        """Log-likelihood ratios, (reviews, classes), damped for long texts."""
        factors = (self.totals + 1).sum() / (self.totals + 1)
        sums = kernels.sum_log_counts(batch.grams, batch.bounds, self.counts, factors, SMOOTHING)
        sums -= sums.mean(axis=1, keepdims=True)
        evidence: Floats = sums / np.sqrt(batch.lengths + 1, dtype=np.float32)[:, None]
        return evidence

    def rescale(self, evidence: Floats) -> None:
        """Follow the centre and spread of the evidence on new reviews, which grow with the counts."""
        if len(evidence):
            rate = min(1.0, len(evidence) / SCALE_MEMORY) if self.scaled else 1.0
            before = self.centre if self.scaled else 0
            self.centre = (1 - rate) * before + rate * evidence.mean(axis=0)
            spread = root_mean_square(evidence - self.centre)
            self.spread = ((1 - rate) * self.spread**2 + rate * spread**2) ** 0.5

    def blend(self, scores: Floats, evidence: Floats, labels: int) -> Floats:
        """Mix the ridge's scores with the evidence, brought to the same scale."""
        weight = min(1.0, self.reviews / ENOUGH_REVIEWS) / (1 + labels / MANY_LABELS)
        opinion = (evidence - self.centre) / (self.spread + LEAST_SPREAD)
        return (scores + weight * opinion) / (1 + weight)
