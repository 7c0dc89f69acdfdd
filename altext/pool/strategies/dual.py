"""DUAL (Donmez, Carbonell and Bennett 2007), by the recipe in scikit-activeml's documentation."""

import math
import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from altext.arrays import Floats, Ints
from altext.pool.rows import Matrix, Pool
from altext.pool.strategies.uncertainty import LeastConfidence

MOST_ROWS = 10_000


class Dual(LeastConfidence):
    def __init__(
        self, components: int = 5, delta: float = 0.1, dimensions: int = 5, random_state: int | None = None
    ) -> None:
        """It goes on to its second phase once the best utility rises by less than `delta` in a round.

        Wider features than `dimensions` are reduced to so many, and their density scaled to a peak of 1.
        """
        super().__init__(random_state)
        if min(components, dimensions) < 1:
            raise ValueError("components and dimensions must be 1 or more")
        self._components, self._delta, self._dimensions = components, delta, dimensions
        self.phase: Literal["density-weighted", "mixed"] = "density-weighted"
        """The one that `utilities` and the next pick use."""
        self._best_before = -math.inf
        self._mixture_seed = self._seed()
        self._fitted: tuple[Matrix, Callable[[Matrix], Floats]] | None = None

    def utilities(self, pool: Pool, rows: Matrix) -> Floats:
        uncertainty, density = super().utilities(pool, rows), self.density(pool, rows)
        if self.phase == "density-weighted":
            return uncertainty * density
        error = 0.0
        if len(pool.candidates):
            error = float(super().utilities(pool, pool.features[pool.candidates]).mean())
        return (1 - error) * uncertainty + error * density

    def choose(self, pool: Pool, size: int) -> Ints:
        utilities = self.utilities(pool, pool.features[pool.candidates])
        if (best := float(utilities.max())) - self._best_before < self._delta:
            self.phase = "mixed"
        self._best_before = best
        return pool.candidates[self._best(utilities, size)]

    def screen(self, probabilities: Floats) -> None:  # type: ignore[override]
        """A shortlist of doubtful rows would misstate the density."""

    def density(self, pool: Pool, rows: Matrix) -> Floats:
        if self._fitted is None or self._fitted[0] is not pool.features:
            self._fitted = pool.features, self._fit_density(pool.features)
        return self._fitted[1](rows)

    def _fit_density(self, features: Matrix) -> Callable[[Matrix], Floats]:
        seed = self._mixture_seed
        sample = features[np.sort(np.random.default_rng(seed).permutation(features.shape[0])[:MOST_ROWS])]
        if sample.shape[0] <= self._dimensions + 1:
            return lambda rows: np.ones(rows.shape[0])
        wide = features.shape[1] > self._dimensions
        # With rows that are all alike there is no variance to share out, and no cluster to find.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), np.errstate(all="ignore"):
            reduce = PCA(self._dimensions, random_state=seed).fit(sample).transform if wide else _dense
            points = reduce(sample).astype(float)
            mixture = GaussianMixture(min(self._components, len(points)), random_state=seed).fit(points)
        # In many dimensions a density can be of any size, and would drown the uncertainty or vanish.
        peak = mixture.score_samples(points).max() if wide else 0.0
        return lambda rows: np.exp(mixture.score_samples(reduce(rows).astype(float)) - peak)


def _dense(rows: Matrix) -> Floats:
    return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)
