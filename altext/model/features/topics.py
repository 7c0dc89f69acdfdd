"""The stream's main topics, by latent semantic analysis (Deerwester et al. 1990).

Words that keep company move together, so a label then speaks for words that its review never used.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from altext.arrays import Floats, unit_rows
from altext.model.features.linear import GramColumns
from altext.model.parameters import TopicParameters


@dataclass(frozen=True)
class Topics:
    columns: GramColumns
    axes: Floats
    centre: Floats
    weight: float

    def project(self, grams: sparse.csr_array) -> Floats:
        return unit_rows(self.columns.multiply(grams, self.axes) - self.centre) * self.weight


def fit_topics(rows: sparse.csr_array, weight: float, p: TopicParameters, start: Floats | None) -> Topics:
    """By subspace iteration on the centred `rows`, which have the vocabulary's first columns."""
    columns = GramColumns(np.arange(rows.shape[1]))
    axes = np.random.default_rng(0).standard_normal((len(columns), p.count + p.spare), np.float32)
    if start is not None:
        axes[:, p.spare :] = start
    for _ in range(p.iterations if start is None else p.further_iterations):
        positions = rows @ axes
        axes = rows.T @ np.linalg.qr(positions - positions.mean(axis=0)).Q
    axes = unit_rows((axes @ np.linalg.eigh(axes.T @ axes).eigenvectors[:, p.spare :]).T).T.copy()
    return Topics(columns, axes, np.full(rows.shape[0], 1 / rows.shape[0], np.float32) @ rows @ axes, weight)
