"""Class names as a prior: they predict before the first label, and labels soon overrule them."""

import numpy as np

from altext.arrays import Floats, root_mean_square, unit_rows

# The names start with the say of this many labels, which correlate with them this well.
PRIOR_LABELS = 10
PRIOR_CORRELATION = 0.7


def name_directions(vectors: Floats) -> Floats:
    """(width, classes): what sets each name apart from the others."""
    return unit_rows(vectors - vectors.mean(axis=0)).T


def name_prior(directions: Floats, typical: Floats, rows: Floats, targets: Floats) -> Floats:
    """Weights along the names' directions, as large as the labelled `rows` bear out.

    `typical` holds recent reviews, which set the scale; `targets` are one-hot.
    """
    labels, classes = targets.shape
    directions = directions / root_mean_square(typical @ directions)
    expected = PRIOR_CORRELATION * (classes - 1) ** 0.5 / classes
    observed = float((rows @ directions * (targets - 1 / classes)).sum()) / classes
    trust = (observed + PRIOR_LABELS * expected) / (labels + PRIOR_LABELS)
    prior: Floats = (directions * max(trust, 0.0)).astype(np.float32)
    return prior
