"""Which reviews are worth a label. Each strategy is also a scikit-activeml stream strategy."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from skactiveml.base import SingleAnnotatorStreamQueryStrategy

from altext.arrays import TINY, Floats, Ints, margins
from altext.errors import AltextError
from altext.stream.ledger import Ledger
from altext.stream.ranks import RollingRanks

# With this much credit saved, the strategy asks at the budget's own rate; with more, it loosens.
USUAL_CREDIT = 2
MOST_LOOSENING = 3


class DoubtSampling(SingleAnnotatorStreamQueryStrategy):  # type: ignore[misc]
    """Asks about the smallest margins among recent reviews, and is less picky as credit piles up.

    The learner calls `utilities` and `credit_needed` and keeps its own ledgers. `query` and `update`
    are scikit-activeml's interface to the same rule; they keep the budget on batches too.
    """

    def __init__(self, budget: float = 0.1, random_state: int | None = None) -> None:
        super().__init__(budget=budget, random_state=random_state)
        self._ranks = RollingRanks()
        self._ledger = Ledger()
        self._rng = np.random.default_rng(random_state)

    def utilities(self, probabilities: Floats, weights: Floats) -> Floats:
        if probabilities.shape[1] < 2:
            return self._rng.random(len(probabilities))
        return (1 - margins(probabilities)) * weights

    def credit_needed(self, utilities: Floats) -> Floats:
        """For each review, the unspent credit from which it is worth asking about."""
        rate = self._ranks.among_latest(utilities) / (self.budget + TINY)
        needed: Floats = np.where(rate <= MOST_LOOSENING, USUAL_CREDIT * rate, np.inf)
        return needed

    def remember(self, utilities: Floats) -> None:
        self._ranks.remember(utilities)

    def query(
        self, candidates: ArrayLike, clf: Any, utility_weight: ArrayLike = 1.0, return_utilities: bool = False
    ) -> Ints | tuple[Ints, Floats]:
        """The indices of the candidates to label, given a fitted classifier."""
        candidates, return_utilities = self._validate_data(candidates, return_utilities)
        utilities = self.utilities(clf.predict_proba(candidates), np.asarray(utility_weight))
        ledger, queried = replace(self._ledger), []
        for row, needed in enumerate(self.credit_needed(utilities)):
            ledger.earn(self.budget)
            if ledger.credit >= needed and ledger.spend():
                queried.append(row)
        indices = np.array(queried, int)
        return (indices, utilities) if return_utilities else indices

    def update(
        self, candidates: ArrayLike, queried_indices: ArrayLike, budget_manager_param_dict: dict[str, Floats]
    ) -> "DoubtSampling":
        """As for StreamProbabilisticAL, `budget_manager_param_dict` holds the `utilities` from `query`."""
        self.remember(budget_manager_param_dict["utilities"])
        self._ledger.earn(self.budget, len(np.asarray(candidates)))
        for _ in np.asarray(queried_indices):
            self._ledger.spend()
        return self


class RandomSampling(DoubtSampling):
    """The baseline: the same spending, on reviews chosen by chance."""

    def utilities(self, probabilities: Floats, weights: Floats) -> Floats:
        return self._rng.random(len(probabilities))


STRATEGIES = {"default": DoubtSampling, "random": RandomSampling}


def make_strategy(name: str, budget: float, seed: int) -> DoubtSampling:
    if name.lower() not in STRATEGIES:
        raise AltextError(f"There is no strategy {name!r}. Choose one of: {', '.join(STRATEGIES)}.")
    return STRATEGIES[name.lower()](budget, seed)
