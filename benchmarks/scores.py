"""What an outcome is worth."""

from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, Mask
from benchmarks.trial import Outcome, Trial

CURVE_POINTS = 20


@dataclass(frozen=True)
class Score:
    accuracy: float
    calibration_error: float
    """Over the last half."""
    curve_labels: Floats
    curve_accuracy: Floats
    """Within each twentieth of the stream, beside the labels bought by its middle."""


def calibration_error(right: Mask, confidence: Floats) -> float:
    """The expected one (ECE), in ten bins of confidence."""
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
    return float(np.abs(gaps).sum() / len(confidence))


def score(outcome: Outcome, trial: Trial) -> Score:
    right = np.array([guess == truth for guess, truth in zip(outcome.predicted, trial.labels, strict=True)])
    half = len(right) // 2
    return Score(
        accuracy=float(right.mean()),
        calibration_error=calibration_error(right[half:], np.array(outcome.confidence[half:])),
        curve_labels=np.array(
            [part.mean() for part in np.array_split(np.cumsum(outcome.queried), CURVE_POINTS)]
        ),
        curve_accuracy=np.array([part.mean() for part in np.array_split(right, CURVE_POINTS)]),
    )


def mean_score(scores: list[Score]) -> Score:
    fields = zip(*(vars(each).values() for each in scores), strict=True)
    return Score(*(np.mean(values, axis=0) for values in fields))
