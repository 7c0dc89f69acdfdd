"""From the close reader's vectors to class scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, root_mean_square, softmax, unit_rows
from altext.stream.names import name_directions, name_prior
from altext.stream.novelty import Novelty
from altext.stream.ridge import dense_ridge, regularised_inverse
from altext.stream.window import Example, one_hot

PENALTY = 2.0
MOST_EXAMPLES = 5000
CLUSTER_WEIGHT = 0.5
CLUSTER_SHARPNESS = 3
CLUSTER_PENALTY = 4.0


@dataclass(frozen=True)
class CloseProjection:
    centre: Floats
    weights: Floats

    def rows(self, vectors: Floats) -> Floats:
        return unit_rows(vectors - self.centre)

    def scores(self, vectors: Floats) -> Floats:
        """(reviews, classes), with a root mean square of about 1."""
        return self.rows(vectors) @ self.weights


def fit_close_projection(
    examples: Sequence[Example], unlabelled: Sequence[Floats], classes: int, names: Floats | None
) -> tuple[CloseProjection, Floats, Novelty]:
    """Fit on examples that all have vectors, and on the vectors of recent unlabelled reviews.

    Also returns the scores of the latest examples, each as if it had not been in the fit.
    """
    examples = examples[-MOST_EXAMPLES:]
    # With the names in it, the centre is sensible from the first review on.
    named = [] if names is None else [names.mean(axis=0)]
    vectors = np.array([*(example.vector for example in examples), *unlabelled, *named], np.float32)
    centre = vectors.mean(axis=0)
    everything, targets = unit_rows(vectors - centre), one_hot(examples, classes)
    rows, typical = everything[: len(examples)], everything[len(examples) :][: len(unlabelled)]

    prior = np.zeros((rows.shape[1], classes), np.float32)
    if names is not None:
        prior = name_prior(name_directions(names), everything, rows, targets)
    weights, left_out = dense_ridge(rows, targets - 1 / classes - rows @ prior, PENALTY)
    weights, left_out = weights + prior, left_out + rows @ prior

    # Unlabelled reviews set the scale, unless nearly everything read so far has a label.
    reference = typical if len(typical) >= len(rows) / 4 else rows
    scale = root_mean_square(reference @ weights)
    clusters = _cluster_weights(typical, typical @ weights / scale) * CLUSTER_WEIGHT
    weights, left_out = weights / scale + clusters, left_out / scale + rows @ clusters
    scale = root_mean_square(reference @ weights)
    return (
        CloseProjection(centre, weights / scale),
        left_out / scale,
        Novelty(rows, reference[-400:], PENALTY),
    )


def _cluster_weights(rows: Floats, scores: Floats) -> Floats:
    """A second fit, on the first one's guesses. It pulls each class towards the crowd that lies near it."""
    guesses = softmax(CLUSTER_SHARPNESS * scores)
    spread = regularised_inverse(rows, CLUSTER_PENALTY * (len(rows) + 1) / rows.shape[1])
    weights = unit_rows((guesses - guesses.sum(axis=0) / max(len(rows), 1)).T @ rows @ spread).T
    weights -= weights.mean(axis=1, keepdims=True)
    return weights / root_mean_square(rows @ weights) * min(1.0, len(rows) / 100)
