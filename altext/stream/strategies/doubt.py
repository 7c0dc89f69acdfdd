"""altext's own strategies. Each is also a scikit-activeml stream strategy."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from skactiveml.base import SingleAnnotatorStreamQueryStrategy

from altext.arrays import Floats, Ints, margins
from altext.stream.ledger import Ledger
from altext.stream.ranks import RollingRanks
from altext.stream.strategies.contract import Candidates, eagerness


class DoubtSampling(SingleAnnotatorStreamQueryStrategy):  # type: ignore[misc]
    """Asks about the smallest margins among recent reviews, and is less picky as credit piles up.

    The learner uses it as a `Strategy` and keeps its own ledgers. `query` and `update` are
    scikit-activeml's interface to the same rule; they keep the budget on batches too.
    """

    def __init__(self, budget: float = 0.1, random_state: int | None = None) -> None:
        super().__init__(budget=budget, random_state=random_state)
        self._latest = RollingRanks()
        self._ranks: list[float] = []
        self._ledger = Ledger()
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

    def query(
        self, candidates: ArrayLike, clf: Any, utility_weight: ArrayLike = 1.0, return_utilities: bool = False
    ) -> Ints | tuple[Ints, Floats]:
        """The indices of the candidates to label, given a fitted classifier."""
        candidates, return_utilities = self._validate_data(candidates, return_utilities)
        utilities = self.utilities(clf.predict_proba(candidates), np.asarray(utility_weight))
        self._ranks = self._latest.among_latest(utilities, np.ones(len(utilities), bool)).tolist()
        ledger, queried = replace(self._ledger), []
        for row in range(len(utilities)):
            ledger.earn(self.budget)
            if self.wants(row, eagerness(ledger.credit)) and ledger.spend():
                queried.append(row)
        indices = np.array(queried, int)
        return (indices, utilities) if return_utilities else indices

    def update(
        self, candidates: ArrayLike, queried_indices: ArrayLike, budget_manager_param_dict: dict[str, Floats]
    ) -> "DoubtSampling":
        """As for StreamProbabilisticAL, `budget_manager_param_dict` holds the `utilities` from `query`."""
        self._latest.remember(budget_manager_param_dict["utilities"])
        self._ledger.earn(self.budget, len(np.asarray(candidates)))
        for _ in np.asarray(queried_indices):
            self._ledger.spend()
        return self


class RandomSampling(DoubtSampling):
    """The baseline: the same spending, on reviews chosen by chance."""

    def utilities(self, probabilities: Floats, weights: Floats) -> Floats:
        return self._rng.random(len(probabilities))
