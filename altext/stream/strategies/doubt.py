"""altext's own strategies."""

import numpy as np

from altext.arrays import Floats, margins
from altext.stream.ranks import RollingRanks
from altext.stream.strategies.contract import Candidates


class Doubt:
    """Asks about the smallest margins among recent reviews, and is less picky as credit piles up."""

    def __init__(self, budget: float, random_state: int | None = None) -> None:
        self.budget = budget
        self._latest = RollingRanks()
        self._ranks: list[float] = []
        self._rng = np.random.default_rng(random_state)

    def utilities(self, probabilities: Floats, weights: Floats) -> Floats:
        if probabilities.shape[1] < 2:
            return self._rng.random(len(probabilities)) * weights
        return (1 - margins(probabilities)) * weights

    def consider(self, candidates: Candidates, *, recovering: bool) -> None:
        utilities = self.utilities(candidates.probabilities, candidates.weights)
        self._ranks = self._latest.among_latest(utilities, candidates.fresh).tolist()
        self._latest.remember(utilities[candidates.fresh])

    def wants(self, row: int, eagerness: float) -> bool:
        return bool(self._ranks[row] < self.budget * eagerness)

    def granted(self, row: int) -> float:
        return round(1 - self._ranks[row], 4)

    def finish(self) -> None:
        pass


class Chance(Doubt):
    """The baseline: the same spending, on reviews chosen by chance."""

    def utilities(self, probabilities: Floats, weights: Floats) -> Floats:
        return self._rng.random(len(probabilities))
