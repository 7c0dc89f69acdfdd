"""Class names as a prior: they predict before the first label, and labels soon overrule them."""

import numpy as np

from altext.arrays import Floats, root_mean_square, unit_rows
from altext.model.parameters import NameParameters


def name_prior(names: Floats, typical: Floats, rows: Floats, targets: Floats, p: NameParameters) -> Floats:
    """Weights along the names' directions, as large as the labelled `rows` bear out.

    The `typical` reviews set the scale, and `targets` are one-hot.
    """
    labels, classes = targets.shape
    directions = _directions(names) / root_mean_square(typical @ _directions(names))
    expected = p.correlation * (classes - 1) ** 0.5 / classes
    observed = float((rows @ directions * (targets - 1 / classes)).sum()) / classes
    prior: Floats = directions * max((observed + p.labels * expected) / (labels + p.labels), 0.0)
    return prior.astype(np.float32)


def name_salience(names: Floats, reviews: Floats) -> float:
    """How much more the reviews differ along the names' directions than along any other. 1 is no more."""
    return root_mean_square(reviews @ _directions(names)) / root_mean_square(reviews)


def _directions(names: Floats) -> Floats:
    """(width, classes): what sets each name apart from the others."""
    return unit_rows(names - names.mean(axis=0)).T
