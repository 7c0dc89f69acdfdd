"""From a training set to a classifier. The same training set always gives the same one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from altext.arrays import Floats, margins
from altext.model.calibration import Tempering, fit_calibration, power_from_labels, power_from_names
from altext.model.classifier import Classifier, CloseReading, Skimming, SkimProjection
from altext.model.close import CloseFit, fit_close
from altext.model.features.linear import Features
from altext.model.parameters import DEFAULTS, ModelParameters
from altext.model.parzen import fit_parzen
from altext.model.skim import fit_skim
from altext.model.statistics import Statistics, count, self_train, with_archive
from altext.model.training.training_set import TrainingSet
from altext.speed import on_one_thread
from altext.text.documents import Document, skimmed, vectors_of
from altext.text.encoder import Encoder

# With one class known, its probability leaves this much room for those not yet seen.
UNSEEN_SHARE = 0.01
# At zero, the classes would all tie.
LEAST_POWER = 0.02


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    left_out: Callable[[], Floats]
    """(window, classes): each label's raw probabilities as if it had not been known."""
    statistics: Statistics | None = None
    close: CloseFit | None = None


@on_one_thread
def fit(
    training: TrainingSet,
    encoder: Encoder,
    parameters: ModelParameters = DEFAULTS,
    statistics: Statistics | None = None,
) -> Fit:
    """Whatever `statistics` lacks is worked out from the training set."""
    p, votes, counts = parameters, training.targets[training.in_window], training.targets.sum(axis=0) + 1
    shares = counts / (counts.sum() + (len(counts) < 2) * max(1, counts.sum() * UNSEEN_SHARE))
    classifier = Classifier(training.classes, len(training.examples), shares)
    if np.count_nonzero(counts > 1) < 2 and not (training.names and (training.sample or training.examples)):
        return Fit(classifier, lambda: np.tile(shares, (len(votes), 1)))

    statistics = with_archive(statistics or count(training, encoder, p), training, p)
    close = None
    if training.is_read.any() or training.read_sample:
        close = fit_close(training, encoder, float(np.interp(statistics.fluency, (0, 1), p.close.weights)), p)
    guessed, guesses = _pseudo_labels(training, close, statistics.fluency, encoder, p)
    ridge, left_out, rows = fit_skim(training, statistics, guessed, guesses, p)
    statistics = replace(statistics, bayes=statistics.bayes or self_train(training, ridge, p))

    tempering = _tempering(training, statistics, p)
    skim = _skimming(training, replace(ridge, bayes=statistics.bayes), left_out, rows, tempering, p)
    left_out = left_out[: len(votes)].copy()
    close_reading = close and _close_reading(training, close, skim, statistics, p)
    if close and close_reading:
        # The skim reader has learned each label from the close reader's guesses too, if there were any.
        projection = replace(close.projection, weight=1.0) if guessed else close.projection
        read, own = training.is_read[training.in_window], close.left_out
        left_out[read] = projection.mix(left_out[read], own[training.in_window[training.is_read]])
        tempering = close_reading.tempering
    unseen = cache(lambda: tempering.apply(fit_parzen(left_out, votes, p.parzen).left_out()))
    calibration = fit_calibration(training, unseen, p.calibration)
    classifier = replace(classifier, skim=skim, close=close_reading, calibration=calibration)
    return Fit(classifier, unseen, statistics, close)


def _pseudo_labels(
    training: TrainingSet, close: CloseFit | None, fluency: float, encoder: Encoder, p: ModelParameters
) -> tuple[list[Document], Floats]:
    """Unlabelled reviews with the close reader's guesses, which the skim reader learns from too."""
    wanted = int(fluency * p.skim.pseudo_labels)
    if not (close and wanted and (guessed := training.unlabelled(training.read_sample)[-wanted:])):
        return [], training.targets[:0]
    in_window = training.in_window[training.is_read]
    parzen = fit_parzen(close.left_out[in_window], training.targets[training.is_read][in_window], p.parzen)
    return guessed, parzen.probabilities(close.projection.scores(vectors_of(encoder, guessed)))


def _tempering(training: TrainingSet, statistics: Statistics, p: ModelParameters) -> Tempering:
    power = power_from_labels(len(training.examples), len(training.classes), p.calibration)
    if training.names:
        names = skimmed(training.names).embeddings
        power = max(
            power,
            statistics.fluency * power_from_names(names, statistics.reference.embeddings, p.calibration),
        )
    return Tempering(max(power, LEAST_POWER), p.calibration.skim_saturation)


def _skimming(
    training: TrainingSet,
    ridge: SkimProjection,
    points: Floats,
    rows: Features | None,
    tempering: Tempering,
    p: ModelParameters,
) -> Skimming:
    labels = len(training.examples)
    weight = p.bayes.weight * min(1, len(training.sample) / p.bayes.full_weight_reviews)
    projection = replace(ridge, bayes_weight=weight / (1 + labels / p.bayes.half_weight_labels))
    if rows:
        # Naive Bayes has learned each label at second hand. With few labels of a class, that would show.
        share = labels / (labels + p.bayes.echo_labels * len(training.classes))
        points = projection.blend(points, rows, share)
    votes = training.targets[training.in_window]
    return Skimming(projection, fit_parzen(points[: len(votes)], votes, p.parzen), tempering)


def _close_reading(
    training: TrainingSet,
    close: CloseFit,
    skim: Skimming,
    statistics: Statistics,
    p: ModelParameters,
) -> CloseReading:
    read, own = training.is_read[training.in_window], close.left_out[training.in_window[training.is_read]]
    parzen = fit_parzen(
        close.projection.mix(skim.parzen.points[read], own), skim.parzen.votes[read], p.parzen
    )
    tempering = replace(skim.tempering, saturation=p.calibration.close_saturation)
    leads = margins(
        skim.raw(
            skim.projection.blend(skim.projection.ridge_scores(statistics.reference), statistics.reference)
        )
    )
    margin = float(np.quantile(leads, training.close_read)) if training.close_read < 1 else np.inf
    return CloseReading(close.projection, parzen, tempering, margin)
