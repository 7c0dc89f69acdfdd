"""Intervals and tests over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from altext.arrays import Floats

CONFIDENCE = 0.95
# Differences that vary by less than this are all the same, but for rounding.
NO_SPREAD = 1e-12


class MeanInterval(NamedTuple):
    mean: float
    margin: float | None
    """Half the width of the interval. One seed gives none."""


def estimate(samples: ArrayLike) -> MeanInterval:
    """The mean, with its interval by Student's t."""
    values, margin = np.asarray(samples, float), None
    if (count := len(values)) > 1:
        margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, count - 1) * values.std(ddof=1) / count**0.5)
    return MeanInterval(float(values.mean()), margin)


def paired_p(differences: Floats, *, one_tailed: bool) -> float | None:
    """A t-test that the differences' mean is zero; if `one_tailed`, against its being above zero.

    Seeds that all give one difference are one observation repeated, and allow no test.
    """
    if len(differences) < 2 or np.ptp(differences) < NO_SPREAD:
        return None
    return float(
        stats.ttest_1samp(differences, 0, alternative="greater" if one_tailed else "two-sided").pvalue
    )


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjusted so that the chance of any false finding among them stays below the level."""
    tested = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(tested):
        adjusted[place] = highest = max(highest, min(1.0, p * (len(tested) - rank)))
    return adjusted
