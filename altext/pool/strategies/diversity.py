"""Strategies that spread a batch over the pool."""

import warnings

import numpy as np
from skactiveml import pool as skactiveml
from sklearn.exceptions import ConvergenceWarning

from altext.arrays import Floats, Ints
from altext.pool.rows import Pool
from altext.pool.strategies.bridge import Opinion, numbered
from altext.pool.strategies.contract import PoolStrategy

# scikit-activeml keeps a utility for each row and pick, and BADGE a gradient for each row, class and axis.
# Where that would be more numbers than this, the strategy sees a random sample of the candidates.
MOST_NUMBERS = 20_000_000
MOST_CLUSTERED = 10_000


class Random(PoolStrategy):
    def choose(self, pool: Pool, size: int) -> Ints:
        return self.rng.choice(pool.candidates, size, replace=False)

    def screen(self, probabilities: Floats) -> None:
        return None


class CoreSet(PoolStrategy):
    """Each pick is the row farthest from all that are taken (Sener and Savarese 2018)."""

    def choose(self, pool: Pool, size: int) -> Ints:
        rows = np.concatenate([_sample(pool, size, size, self.rng), np.flatnonzero(pool.taken)])
        marks = np.where(pool.taken[rows], 0, np.nan)
        picked: Ints = skactiveml.CoreSet(random_state=self._seed()).query(
            pool.points[rows], marks, None, size
        )
        return rows[picked]

    def screen(self, probabilities: Floats) -> None:
        return None


class TypiClust(PoolStrategy):
    """The most typical row of each large cluster that has no label yet (Hacohen et al. 2022)."""

    def choose(self, pool: Pool, size: int) -> Ints:
        candidates = _sample(pool, size, size, self.rng)[: max(MOST_CLUSTERED, 2 * size)]
        # Each taken row costs a cluster, and the clusters must not outnumber what there is to find.
        taken = self.rng.permutation(np.flatnonzero(pool.taken))[: max(len(candidates) // 2, size)]
        # It fails where there are fewer distinct rows than clusters.
        rows = np.concatenate([taken, candidates])
        rows = rows[np.unique(pool.points[rows], axis=0, return_index=True)[1]]
        if not (size := min(size, int((~pool.taken[rows]).sum()))):
            return rows[:0]
        strategy = skactiveml.TypiClust(random_state=self._seed())
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            picked: Ints = strategy.query(
                pool.points[rows], np.where(pool.taken[rows], 0, np.nan), None, size
            )
        return rows[picked]

    def screen(self, probabilities: Floats) -> None:
        return None


class Badge(PoolStrategy):
    """k-means++ seeding among the gradients that the rows' likeliest labels would cause (Ash et al. 2020)."""

    def choose(self, pool: Pool, size: int) -> Ints:
        rows = _sample(pool, size, max(size, pool.classes * pool.points.shape[1]), self.rng)
        probabilities = pool.probabilities(pool.features[rows]).astype(np.float32)
        opinion, strategy = (
            Opinion(probabilities, pool.points[rows]),
            skactiveml.Badge(random_state=self._seed()),
        )
        picked: Ints = strategy.query(**numbered(len(rows)), clf=opinion, fit_clf=False, batch_size=size)
        return rows[picked]


def _sample(pool: Pool, size: int, numbers_each: int, rng: np.random.Generator) -> Ints:
    return rng.permutation(pool.candidates)[: max(2 * size, MOST_NUMBERS // numbers_each)]
