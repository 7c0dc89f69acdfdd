"""What the learner needs of a strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from altext.arrays import Floats, Mask
from altext.model.parzen import Parzen

# With this much credit to spare, a strategy asks at the budget's own rate; with more, it loosens.
USUAL_CREDIT = 2
MOST_EAGERNESS = 3


def eagerness(credit: float) -> float:
    """The multiple of the budget's rate at which to ask."""
    return min(credit / USUAL_CREDIT, MOST_EAGERNESS)


@dataclass(frozen=True)
class Candidates:
    """A batch of reviews, as a strategy sees it."""

    probabilities: Floats
    """(reviews, classes), uncalibrated."""
    weights: Floats
    """How much each review counts beside the others."""
    fresh: Mask
    """Neither blank nor a repeat."""
    blank: Mask
    points: Floats | None = None
    """(reviews, classes): where each lies in the space of class scores, once there is a classifier."""
    parzens: Sequence[Parzen] = ()
    """The classifier that predicted each."""


class Strategy(Protocol):
    """For each batch: `consider`, then `wants` for its rows in order, then `finish`."""

    def consider(self, candidates: Candidates, *, recovering: bool) -> None: ...

    def wants(self, row: int, eagerness: float) -> bool: ...

    def granted(self, row: int) -> float:
        """The row last wanted is asked about. Returns its priority, from 0 to 1."""

    def finish(self) -> None: ...
