"""From a training set to a classifier. The same training set always gives the same one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from altext.arrays import Floats, margins
from altext.model.calibration import Tempering, fit_calibration
from altext.model.classifier import Classifier, CloseReading, Skimming
from altext.model.close import CloseFit, fit_close
from altext.model.names import name_salience
from altext.model.parameters import DEFAULTS, CalibrationParameters, ModelParameters
from altext.model.parzen import fit_parzen
from altext.model.skim import fit_skim, skim_echo
from altext.model.statistics import Statistics, count, with_archive
from altext.model.training.training_set import TrainingSet
from altext.speed import on_one_thread
from altext.text.documents import skimmed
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
    *,
    echoes: bool = True,
) -> Fit:
    """Whatever `statistics` lacks is worked out from the training set.

    A running learner predicts new reviews alone, and so has no use for `echoes`.
    """
    counts = training.targets.sum(axis=0) + 1
    shares = counts / (counts.sum() + (len(counts) < 2) * max(1, counts.sum() * UNSEEN_SHARE))
    classifier = Classifier(training.classes, len(training.examples), shares)
    if np.count_nonzero(counts > 1) < 2 and not (training.names and (training.sample or training.examples)):
        return Fit(classifier, lambda: np.tile(shares, (len(training.votes), 1)))

    statistics = with_archive(statistics or count(training, encoder, parameters), training, parameters)
    close = fit_close(training, encoder, statistics.fluency, parameters)
    skim = fit_skim(training, statistics, close, parameters)
    statistics = replace(statistics, bayes=skim.projection.bayes)

    tempering = _tempering(training, statistics, parameters.calibration)
    skimming = Skimming(
        skim.projection,
        fit_parzen(skim.points, training.votes, parameters.parzen),
        tempering,
        skim_echo(training, skim, close, parameters) if echoes else None,
    )
    close_reading, scores = None, skim.left_out.copy()
    if close:
        close_reading = _close_reading(training, close, skimming, statistics, parameters)
        close_reading = replace(close_reading, echo=close.echo if echoes else None)
        tempering, read = close_reading.tempering, training.is_read[training.in_window]
        # Through the close reader's guesses, the skim reader has learned each label at second hand.
        scores[read] = close.left_out if close.guessed else close.projection.mix(scores[read], close.left_out)
    left_out = cache(
        lambda: tempering.apply(fit_parzen(scores, training.votes, parameters.parzen).left_out())
    )
    calibration = fit_calibration(training, left_out, parameters.calibration)
    classifier = replace(classifier, skim=skimming, close=close_reading, calibration=calibration)
    return Fit(classifier, left_out, statistics, close)


def _tempering(training: TrainingSet, statistics: Statistics, p: CalibrationParameters) -> Tempering:
    """By how much the model has to go on: its labels for each class, or else the classes' names."""
    labels = len(training.examples)
    power = p.most_power * (labels / (labels + p.few_labels * len(training.classes))) ** 0.5
    if training.names:
        salience = name_salience(skimmed(training.names).embeddings, statistics.reference.embeddings)
        power = max(power, statistics.fluency * np.interp(salience, p.name_salience, (0, p.name_power)))
    saturation = p.skim_saturation * (len(training.classes) / 2) ** p.saturation_growth
    return Tempering(max(float(power), LEAST_POWER), saturation)


def _close_reading(
    training: TrainingSet, close: CloseFit, skim: Skimming, statistics: Statistics, p: ModelParameters
) -> CloseReading:
    read, reference = training.is_read[training.in_window], statistics.reference
    points = close.projection.mix(skim.parzen.points[read], close.left_out)
    wider = p.calibration.close_saturation / p.calibration.skim_saturation
    tempering = replace(skim.tempering, saturation=skim.tempering.saturation * wider)
    scores = skim.projection.blend(skim.projection.ridge_scores(reference), reference)
    leads = margins(skim.parzen.probabilities(scores))
    margin = float(np.quantile(leads, training.close_read)) if training.close_read < 1 else np.inf
    return CloseReading(
        close.projection, fit_parzen(points, training.votes[read], p.parzen), tempering, margin
    )
