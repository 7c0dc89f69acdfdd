"""How accurate recent predictions were, from paid labels alone.

Only audits count: the strategy's queries are the hardest reviews, and would give far too low a figure.
"""

from collections.abc import Iterable
from itertools import islice, takewhile
from typing import NamedTuple

LATEST_AUDITS = 100
NORMAL_QUANTILE = 1.96


class Audit(NamedTuple):
    number: int
    """Its query's."""
    concept: int
    """How many drifts had begun by then."""
    right: bool
    weight: float
    """How many reviews it stands for."""


class Estimate(NamedTuple):
    accuracy: float
    low: float
    high: float
    audits: int


def estimate_accuracy(newest_first: Iterable[Audit], concept: int) -> Estimate | None:
    """Wilson's 95% interval from the latest audits, back to the start of `concept` at most."""
    audits = list(takewhile(lambda audit: audit.concept == concept, islice(newest_first, LATEST_AUDITS)))
    if not audits:
        return None
    total = sum(audit.weight for audit in audits)
    accuracy = sum(audit.weight for audit in audits if audit.right) / total
    # Uneven weights are worth fewer audits: Kish's effective sample size.
    size = total**2 / sum(audit.weight**2 for audit in audits)
    pull = NORMAL_QUANTILE**2 / size
    centre = (accuracy + pull / 2) / (1 + pull)
    reach = (pull * accuracy * (1 - accuracy) + pull**2 / 4) ** 0.5 / (1 + pull)
    return Estimate(accuracy, max(0.0, centre - reach), min(1.0, centre + reach), len(audits))
