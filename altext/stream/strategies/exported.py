"""Our strategies behind scikit-activeml's interface, for use with any of its classifiers."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from skactiveml.base import SingleAnnotatorStreamQueryStrategy

from altext.arrays import Floats, Ints
from altext.stream.ledger import Ledger
from altext.stream.strategies.contract import eagerness
from altext.stream.strategies.doubt import Chance, Doubt


class DoubtSampling(Doubt, SingleAnnotatorStreamQueryStrategy):  # type: ignore[misc]
    """It keeps the budget on batches too."""

    def __init__(self, budget: float = 0.1, random_state: int | None = None) -> None:
        Doubt.__init__(self, budget, random_state)
        SingleAnnotatorStreamQueryStrategy.__init__(self, budget=budget, random_state=random_state)
        self._ledger = Ledger()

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


class RandomSampling(Chance, DoubtSampling):
    pass
