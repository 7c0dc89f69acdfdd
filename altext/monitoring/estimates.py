"""How accurate recent predictions were, from paid labels alone.

Only audits count: the strategy's queries are the hardest reviews, and would give far too low a figure.
"""

from collections.abc import Sequence
from typing import NamedTuple

AUDITS = 100
NORMAL_QUANTILE = 1.96


class Estimate(NamedTuple):
    accuracy: float
    low: float
    high: float
    audits: int


def estimate_accuracy(audits: Sequence[tuple[bool, float]]) -> Estimate | None:
    """Wilson's 95% interval, from whether each audit was right and how many reviews it stands for."""
    if not audits:
        return None
    total = sum(weight for _, weight in audits)
    accuracy = sum(weight for right, weight in audits if right) / total
    # Uneven weights are worth fewer audits: Kish's effective sample size.
    size = total**2 / sum(weight**2 for _, weight in audits)
    pull = NORMAL_QUANTILE**2 / size
    centre = (accuracy + pull / 2) / (1 + pull)
    reach = (pull * accuracy * (1 - accuracy) + pull**2 / 4) ** 0.5 / (1 + pull)
    return Estimate(accuracy, max(0.0, centre - reach), min(1.0, centre + reach), len(audits))
