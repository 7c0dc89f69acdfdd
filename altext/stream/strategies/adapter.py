"""Run any scikit-activeml stream strategy on our Parzen classifier, in the space of class scores."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from skactiveml.base import ClassFrequencyEstimator

from altext.arrays import Floats
from altext.model.parzen import Parzen, fit_parzen
from altext.stream.strategies.contract import Candidates
from altext.stream.strategies.doubt import Doubt


class ParzenEstimator(ClassFrequencyEstimator):  # type: ignore[misc]
    """A fitted Parzen window behind scikit-activeml's classifier interface. Classes are 0, 1, 2…"""

    def __init__(self, parzen: Parzen) -> None:
        self.parzen = parzen
        self.classes_ = np.arange(parzen.votes.shape[1])
        super().__init__(classes=self.classes_)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "ParzenEstimator":
        """For strategies that try a label out on a clone."""
        labels = np.asarray(y, float)
        known = ~np.isnan(labels)
        votes = np.eye(len(self.classes_), dtype=np.float32)[labels[known].astype(int)]
        if sample_weight is not None:
            votes *= np.asarray(sample_weight)[known, None]
        self.parzen = fit_parzen(np.asarray(X, np.float32)[known], votes)
        return self

    def predict_freq(self, X: ArrayLike) -> Floats:
        return self.parzen.counts(np.asarray(X, np.float32)).astype(float)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.parzen.probabilities(np.asarray(X, np.float32)).astype(float)

    def predict(self, X: ArrayLike) -> Any:
        return self.predict_proba(X).argmax(axis=1)


class Adapter:
    """Shows the strategy one review at a time: on batches they overspend, and some of them crash.

    The default strategy stands in until there is a classifier, and spends the savings after a drift.
    """

    def __init__(self, make: Callable[[int], Any], stand_in: Doubt, seed: int) -> None:
        self._make, self._stand_in = make, stand_in
        self._rng = np.random.default_rng(seed)
        self._strategy: Any = None
        self._classes = 0
        self._recovering = False
        self._candidates: Candidates | None = None
        self._estimator: ParzenEstimator | None = None
        self._shown: dict[str, Any] = {}

    def consider(self, candidates: Candidates, *, recovering: bool) -> None:
        self._stand_in.consider(candidates, recovering=recovering)
        self._candidates, self._recovering = candidates, recovering
        # A new class adds an axis to the space, so the points that a strategy remembers no longer fit.
        if candidates.points is not None and candidates.points.shape[1] != self._classes:
            self._classes = candidates.points.shape[1]
            self._strategy = self._make(self._classes)
            self._query, self._update = map(
                with_known_arguments, (self._strategy.query, self._strategy.update)
            )

    def wants(self, row: int, eagerness: float) -> bool:
        self.finish()
        candidates = self._candidates
        if candidates is None or candidates.points is None:
            return self._stand_in.wants(row, eagerness)
        if not candidates.fresh[row]:
            return False
        parzen, point = candidates.parzens[row], candidates.points[[row]].astype(float)
        if self._estimator is None or self._estimator.parzen is not parzen:
            self._estimator = ParzenEstimator(parzen)
        window = {"X": parzen.points, "y": parzen.votes.argmax(axis=1)} if len(parzen.points) else {}
        picked, utilities = self._query(
            candidates=point, clf=self._estimator, return_utilities=True, **window
        )
        # One NaN would silence a quantile filter for good.
        extras = {"utilities": np.nan_to_num(utilities)}
        self._shown = {
            "candidates": point,
            "queried_indices": np.zeros(0, int),
            "budget_manager_param_dict": extras,
        }
        if self._recovering and self._stand_in.wants(row, eagerness - 1):
            return True
        return len(picked) > 0 and self._rng.random() < 2 * eagerness

    def granted(self, row: int) -> float:
        if self._shown:
            self._shown["queried_indices"] = np.zeros(1, int)
        return self._stand_in.granted(row)

    def finish(self) -> None:
        """Tell the strategy what became of the last review: the ledger may have overruled it."""
        if self._shown:
            self._update(**self._shown)
            self._shown = {}


def with_known_arguments(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, which passes over the keywords that it does not name."""
    known = inspect.signature(function).parameters
    return lambda **given: function(**{name: value for name, value in given.items() if name in known})
