"""Whether new labels still change the predictions (after Bloodgood and Vijay-Shanker 2009).

Every so many labels, some recent reviews are predicted again. Cohen's kappa compares the two rounds.
"""

from collections import Counter, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from altext.arrays import TINY


@dataclass(frozen=True)
class StabilityParameters:
    reviews: int = 300
    round_labels: int = 50
    round_share: float = 0.1
    """A round takes `round_labels`, or this share of those held if that is more."""
    rounds: int = 3
    kappa: float = 0.95
    """Predictions are stable once the mean over the latest `rounds` reaches this."""


class Stability:
    def __init__(self, parameters: StabilityParameters) -> None:
        self.stable = False
        """Once true, it stays so."""
        self._parameters = parameters
        self._kappas: deque[float] = deque(maxlen=parameters.rounds)
        self._labels = 0
        self._predicted: Sequence[Hashable] = ()

    @property
    def agreement(self) -> float | None:
        """The mean kappa of the latest rounds."""
        return sum(self._kappas) / len(self._kappas) if self._kappas else None

    def round_is_over(self, labels: int) -> bool:
        p = self._parameters
        return labels - self._labels >= max(p.round_labels, p.round_share * self._labels)

    def next_round(
        self, labels: int, earlier_reviews: Sequence[Hashable], latest: Sequence[Hashable]
    ) -> None:
        """Take the model's predictions for the reviews of the round that ends, and for the next one's."""
        p = self._parameters
        if self._predicted:
            self._kappas.append(kappa(self._predicted, earlier_reviews))
            self.stable |= len(self._kappas) == p.rounds and sum(self._kappas) >= p.rounds * p.kappa
        self._labels, self._predicted = labels, latest


def kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """Zero for a model that predicts one class only: it has yet to find the others."""
    counts = Counter(second)
    by_chance = sum(counts[label] for label in first) / len(first) ** 2
    agreed = sum(one == other for one, other in zip(first, second, strict=True)) / len(first)
    return (agreed - by_chance) / (1 - by_chance + TINY)
