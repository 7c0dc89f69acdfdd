"""Naive Bayes, trained on the ridge's own guesses: this is how unlabelled reviews teach.

It is one round of the EM of Nigam et al. (2000).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, Ints, root_mean_square, softmax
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
    counts, totals = _count(
        guessed, min(reference.grams.shape[1], p.most_grams, p.most_weights // classes), classes, p
    )
    columns, log_ratios = GramColumns(np.arange(len(counts))), log_ratios_of(counts, totals, p.smoothing)
    unscaled = NaiveBayes(columns, log_ratios, np.zeros(classes, np.float32), 1.0).scores(reference)
    centre = unscaled.mean(axis=0)
    return NaiveBayes(columns, log_ratios, centre, root_mean_square(unscaled - centre) + p.least_spread)


def own_scores(bayes: NaiveBayes, guessed: Sequence[tuple[Features, Floats]], p: BayesParameters) -> Floats:
    """(reviews, classes): what each of the reviews that it was fitted on added to its own scores."""
    classes, parts = len(bayes.centre), []
    counts, totals = _count(guessed, len(bayes.columns), classes, p)
    smoothing = p.smoothing * (totals + 1) / (totals + 1).sum()
    for features, scores in guessed:
        (best, amounts), grams = _votes(scores, p), features.grams
        rows = np.repeat(np.arange(len(best)), np.diff(grams.indptr))[known := grams.indices < len(counts)]
        others = (
            np.maximum(counts[grams.indices[known], best[rows]] - amounts[rows], 0) + smoothing[best[rows]]
        )
        gains = np.bincount(rows, np.log1p(amounts[rows] / others), len(best)) / np.sqrt(features.lengths + 1)
        parts.append(gains[:, None] * (np.eye(classes)[best] - 1 / classes) / bayes.spread)
    return np.vstack(parts, dtype=np.float32)


def _votes(scores: Floats, p: BayesParameters) -> tuple[Ints, Floats]:
    """Each review counts towards the class that its scores favour, as far as that beats a blind guess."""
    guesses, classes = softmax(p.sharpness * scores), scores.shape[1]
    return guesses.argmax(axis=1), (classes * guesses.max(axis=1) - 1) / (classes - 1)


def _count(
    guessed: Iterable[tuple[Features, Floats]], grams: int, classes: int, p: BayesParameters
) -> tuple[Floats, Floats]:
    counts, totals = np.zeros((grams, classes), np.float32), np.zeros(classes)
    for features, scores in guessed:
        best, amounts = _votes(scores, p)
        kernels.add_counts(features.grams.indices, features.grams.indptr, best, amounts, counts)
        totals += np.bincount(best, amounts * features.lengths, classes)
    return counts, totals


def log_ratios_of(counts: Floats, totals: Floats, smoothing: float) -> Floats:
    """From each class's counts of each gram, (grams, classes), and of all grams."""
    logs = np.log(counts * ((totals + 1).sum() / (totals + 1)).astype(np.float32) + smoothing)
    # A product, since NumPy is slow to take the mean of each of many short rows.
    centred: Floats = logs - logs @ np.full((len(totals), 1), 1 / len(totals), np.float32)
    return centred
