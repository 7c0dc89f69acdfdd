"""What every pool strategy promises."""

from abc import ABC, abstractmethod

import numpy as np

from altext.arrays import Floats, Ints, margins
from altext.pool.rows import Matrix, Pool


class PoolStrategy(ABC):
    """Keep one for all the rounds over a pool. The same seed and pools give the same batches."""

    avoids_near_duplicates = False
    needs_sample = True
    """Whether a large pool's shortlist must hold a random sample too, since `screen` is only a hint."""

    def __init__(self, random_state: int | None = None) -> None:
        self.rng = np.random.default_rng(random_state)

    def pick(self, pool: Pool, size: int) -> Ints:
        """`size` of the pool's candidates, or all if there are fewer: each once, the most useful first."""
        if (size := min(size, len(pool.candidates))) <= 0:
            return np.zeros(0, int)
        return filled_up(self.choose(pool, size), pool.candidates, size, self.rng)

    @abstractmethod
    def choose(self, pool: Pool, size: int) -> Ints:
        """Rows of the pool, which has at least `size` candidates. Random ones make up any shortfall."""

    def screen(self, probabilities: Floats) -> Floats | None:
        """A quick score, by which a large pool is cut to a shortlist. None leaves only the sample."""
        return 1 - margins(probabilities)

    def _seed(self) -> int:
        return int(self.rng.integers(2**31))


class Ranking(PoolStrategy):
    """Gives each row a utility of its own, and takes the highest."""

    @abstractmethod
    def utilities(self, pool: Pool, rows: Matrix) -> Floats:
        """For any rows of features, in the pool or not."""

    def choose(self, pool: Pool, size: int) -> Ints:
        return pool.candidates[self._best(self.utilities(pool, pool.features[pool.candidates]), size)]

    def _best(self, utilities: Floats, size: int) -> Ints:
        """Ties fall at random, so that a sorted pool is not taken from its start."""
        return np.lexsort((self.rng.random(len(utilities)), -utilities))[:size]


def filled_up(rows: Ints, candidates: Ints, size: int, rng: np.random.Generator) -> Ints:
    """`rows` without repeats and without those that are no candidates, then random candidates."""
    rows = np.array(list(dict.fromkeys(rows[np.isin(rows, candidates)].tolist())), int)[:size]
    return np.concatenate([rows, rng.choice(np.setdiff1d(candidates, rows), size - len(rows), replace=False)])
