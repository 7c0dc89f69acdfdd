"""The stream's main themes, by latent semantic analysis that is updated as reviews arrive.

Words that keep company move together, so a label then speaks for words that its review never used.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from altext.arrays import TINY, Floats, unit_rows
from altext.stream.features import Columns

TOPICS = 12
# Carrying a few more than are used lets a rising theme overtake an old one.
SPARE_TOPICS = 4
SAMPLE = 4000
FIRST_UPDATE = 400
GROWTH = 2
LONGEST_WAIT = 10_000
# A gram takes part if more reviews hold it than both of these.
LEAST_FREQUENCY = 4.0
LEAST_SHARE = 0.003
ITERATIONS = 1
WEIGHT = 0.2**0.5
# Themes can be trusted once there are this many reviews, of this many words and pairs each.
ENOUGH_REVIEWS = 2000
ENOUGH_GRAMS = 400
NEGLIGIBLE_TRUST = 0.25


@dataclass(frozen=True)
class Themes:
    columns: Columns
    axes: Floats
    centre: Floats
    weight: float

    def project(self, grams: sparse.csr_array) -> Floats:
        return unit_rows(self.columns.multiply(grams, self.axes) - self.centre) * self.weight


class Topics:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._updated_at = 0
        self._columns: Columns | None = None
        self._sketch: Floats = np.zeros((0, 0), np.float32)
        """(columns, topics): sketch @ sketch.T approximates the scatter of the reviews."""
        self._sketched = 0.0

    def due(self, reviews: int) -> bool:
        wait = min(self._updated_at * (GROWTH - 1), LONGEST_WAIT)
        return reviews >= max(FIRST_UPDATE, self._updated_at + wait)

    def update(self, sample: sparse.csr_array, mean_grams: float, reviews: int) -> Themes | None:
        """Fold the latest reviews into the sketch by subspace iteration, starting from the last result."""
        size, width = sample.shape[0], TOPICS + SPARE_TOPICS
        # The sample may reach back into reviews that the sketch holds already.
        older = max(0.0, self._sketched - max(0, size - (reviews - self._updated_at)))
        self._updated_at = reviews
        trust = min(1, mean_grams / ENOUGH_GRAMS)
        columns = Columns.used_by(sample)
        if trust < NEGLIGIBLE_TRUST or len(columns) < width:
            self._columns = None
            return None

        rows = columns.narrow(sample)
        if self._columns is None:
            sketch = self._rng.standard_normal((rows.shape[1], width), np.float32)
            memory, older, iterations = np.zeros_like(sketch), 0.0, 3
        else:
            sketch = self._columns.carry(self._sketch, columns)
            older = min(older, LONGEST_WAIT)
            memory, iterations = sketch * (older / self._sketched) ** 0.5, ITERATIONS
        for _ in range(iterations):
            positions = rows @ sketch
            loadings = rows.T @ np.linalg.qr(positions - positions.mean(axis=0)).Q
            both = np.hstack([memory, loadings])
            sketch = both @ np.linalg.eigh(both.T @ both).eigenvectors[:, -width:]

        self._columns, self._sketch, self._sketched = columns, sketch, older + size
        axes = sketch[:, -TOPICS:].copy() / (np.linalg.norm(sketch[:, -TOPICS:], axis=0) + TINY)
        centre = np.full(size, 1 / size, np.float32) @ rows @ axes
        return Themes(columns, axes, centre, WEIGHT * trust * min(1, reviews / ENOUGH_REVIEWS) ** 0.5)
