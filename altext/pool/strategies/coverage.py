"""altext's own strategy: doubtful rows that speak for many others, and that differ from one another."""

import numpy as np

from altext.arrays import TINY, Floats, Ints, margins
from altext.model.ridge import regularised_inverse
from altext.pool.rows import Pool
from altext.pool.strategies.contract import PoolStrategy

PENALTY = 2.0
SHORTLIST = 3000
TYPICAL_ROWS = 2000
MOST_AXES = 512
# Rows this close, in squared distance as a share of the pool's variance, are near-duplicates.
NEARNESS = 0.05


class DoubtAndCoverage(PoolStrategy):
    """Utility is doubt, times how far a label would shrink a ridge fit's variance over the pool.

    That variance does not depend on what the label says. So each pick is counted in before the next is
    made, as are the pending rows, and a batch spreads out by itself. With no model, coverage alone decides.
    """

    avoids_near_duplicates = True
    needs_sample = False

    def __init__(self, coverage: float = 1.0, random_state: int | None = None) -> None:
        """`coverage` is the power to which the fall in variance is raised."""
        super().__init__(random_state)
        if not 0 <= coverage <= 10:
            raise ValueError("coverage must be from 0 to 10")
        self._coverage = coverage

    def choose(self, pool: Pool, size: int) -> Ints:
        shuffled = self.rng.permutation(pool.candidates)
        doubts = 1 - margins(pool.probabilities(pool.features[shuffled]))
        shortlist = np.argsort(-doubts, kind="stable")[: max(SHORTLIST, 3 * size)]
        points = self._standardised(pool.points)
        typical = points[self.rng.permutation(len(points))[:TYPICAL_ROWS]]
        rows = shuffled[shortlist]
        return rows[self._greedily(points[rows], doubts[shortlist], points[pool.taken], typical, size)]

    def _standardised(self, points: Floats) -> Floats:
        """Centred, with a mean squared length of 1, and no wider than is quick to invert."""
        if points.shape[1] > MOST_AXES:
            points = points @ self.rng.standard_normal((points.shape[1], MOST_AXES), np.float32)
        centred = (points - points.mean(axis=0)).astype(np.float32)
        standardised: Floats = centred / (np.linalg.norm(centred) / len(points) ** 0.5 + TINY)
        return standardised

    def _greedily(self, rows: Floats, doubts: Floats, taken: Floats, typical: Floats, size: int) -> Ints:
        """A row x gains x'VSVx / (1 + x'Vx), where V is the weights' covariance and S the pool's scatter."""
        covariance, scatter = regularised_inverse(taken, PENALTY), typical.T @ typical / len(typical)
        shifts = rows @ covariance
        variances = np.einsum("ij,ij->i", shifts, rows)
        falls = np.einsum("ij,ij->i", shifts @ scatter, shifts)
        lengths = np.einsum("ij,ij->i", rows, rows)
        # A near-duplicate of a pick is worth nothing, but a pick itself is worth less still.
        weights, picks = doubts + TINY, np.zeros(size, int)
        for number in range(size):
            utilities = (
                weights * (np.maximum(falls, 0) / (1 + np.maximum(variances, 0)) + TINY) ** self._coverage
            )
            utilities[picks[:number]] = -1
            best = picks[number] = utilities.argmax()
            # Sherman and Morrison: the pick takes the outer product of `step` from the covariance.
            step = covariance @ rows[best] / np.sqrt(1 + max(variances[best], 0), dtype=np.float32)
            pull = scatter @ step
            along, across, alike = np.array([step, covariance @ pull, rows[best]]) @ rows.T
            falls += along * (along * (step @ pull) - 2 * across)
            variances -= along**2
            covariance -= np.outer(step, step)
            weights[lengths + lengths[best] - 2 * alike < NEARNESS] *= 1e-6
        return picks
