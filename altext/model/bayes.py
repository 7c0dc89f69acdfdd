"""Naive Bayes, trained on the ridge's own guesses: this is how unlabelled reviews teach.

It is one round of the EM of Nigam et al. (2000).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, root_mean_square, softmax
from altext.model.features import kernels
from altext.model.features.linear import Features, GramColumns
from altext.model.parameters import BayesParameters


@dataclass(frozen=True)
class NaiveBayes:
    columns: GramColumns
    log_ratios: Floats
    """(columns, classes)"""
    centre: Floats
    spread: float

    def scores(self, features: Features) -> Floats:
        """(reviews, classes): log-likelihood ratios, damped for long texts and scaled like the ridge's."""
        grams, damping = features.grams, np.sqrt(features.lengths + 1, dtype=np.float32)[:, None]
        sums = kernels.multiply(
            np.ones_like(grams.data), grams.indices, grams.indptr, self.columns.numbers, self.log_ratios
        )
        scores: Floats = (sums / damping - self.centre) / self.spread
        return scores


def fit_bayes(
    guessed: Iterable[tuple[Features, Floats]], classes: int, reference: Features, p: BayesParameters
) -> NaiveBayes:
    """Each review counts towards the class that its scores favour, as far as that beats a blind guess."""
    columns = GramColumns(np.arange(min(reference.grams.shape[1], p.most_grams, p.most_weights // classes)))
    counts, totals = np.zeros((len(columns), classes), np.float32), np.zeros(classes)
    for features, scores in guessed:
        guesses = softmax(p.sharpness * scores)
        best, amounts = guesses.argmax(axis=1), (classes * guesses.max(axis=1) - 1) / (classes - 1)
        kernels.add_counts(features.grams.indices, features.grams.indptr, best, amounts, counts)
        totals += np.bincount(best, amounts * features.lengths, classes)
    log_ratios = log_ratios_of(counts, totals, p.smoothing)
    unscaled = NaiveBayes(columns, log_ratios, np.zeros(classes, np.float32), 1.0).scores(reference)
    centre = unscaled.mean(axis=0)
    return NaiveBayes(columns, log_ratios, centre, root_mean_square(unscaled - centre) + p.least_spread)


def log_ratios_of(counts: Floats, totals: Floats, smoothing: float) -> Floats:
    """From each class's counts of each gram, (grams, classes), and of all grams."""
    logs = np.log(counts * ((totals + 1).sum() / (totals + 1)).astype(np.float32) + smoothing)
    # A product, since NumPy is slow to take the mean of each of many short rows.
    centred: Floats = logs - logs @ np.full((len(totals), 1), 1 / len(totals), np.float32)
    return centred
