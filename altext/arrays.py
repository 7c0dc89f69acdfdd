"""Array types, and the few operations that every numerical module needs."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]

TINY = 1e-9


def unit_rows(rows: Floats) -> Floats:
    """Each row at length one; a zero row stays zero."""
    unit: Floats = rows / lengths_of(rows)
    return unit


def lengths_of(rows: Floats) -> Floats:
    """A column that is safe to divide by."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + TINY
    return lengths


def root_mean_square(values: Floats) -> float:
    """Never zero, so that it is safe to divide by."""
    return float(np.sqrt(np.square(values).sum() / max(values.size, 1))) + TINY


def margins(probabilities: Floats) -> Floats:
    """How far each row's best class leads its second."""
    top = np.sort(probabilities, axis=1)
    lead: Floats = top[:, -1] - top[:, -2]
    return lead


def softmax(logits: Floats) -> Floats:
    """Along the last axis. SciPy's spends longer on its checks than on a small batch."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def sharpen(probabilities: Floats, power: float | Floats) -> Floats:
    """Raise them to a power. That never changes which class leads."""
    return softmax(power * np.log(probabilities + TINY))
