"""From the skim reader's features to class scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from altext.arrays import Floats, root_mean_square
from altext.stream.archive import Archive
from altext.stream.features import Features, Weights
from altext.stream.names import name_directions, name_prior
from altext.stream.ridge import kernel_ridge
from altext.stream.vocabulary import Vocabulary
from altext.text.skim import Skimmed

PENALTY = 1.0
ARCHIVE_PENALTY = 0.5


@dataclass(frozen=True)
class SkimProjection:
    classes: int
    archive: Weights | None
    names: Floats | None
    window: Weights | None = None
    scale: float = 1.0

    def scores(self, features: Features) -> Floats:
        """(reviews, classes), with a root mean square of about 1."""
        scores = np.zeros((len(features.meanings), self.classes), np.float32)
        for weights in (self.archive, self.window):
            if weights is not None:
                scores += weights.score(features)
        if self.names is not None:
            scores += features.meanings @ self.names
        return scores / self.scale


def fit_skim_projection(
    vocabulary: Vocabulary,
    latest: Skimmed,
    reviews: Sequence[Skimmed],
    targets: Floats,
    archive: Archive,
    names: Floats | None,
) -> tuple[SkimProjection, Floats]:
    """Fit on reviews and their class probabilities, starting from what the archive and names say.

    The `latest` reviews of the stream set the scale. Each review's leave-one-out scores come back too.
    """
    typical = vocabulary.features(latest)
    rows = vocabulary.features(Skimmed.join(reviews)) if reviews else None
    projection = SkimProjection(targets.shape[1], archive.weights, names=None)
    if names is not None and archive.weights is None:
        meanings = rows.meanings if rows else typical.meanings[:0]
        by_name = name_prior(name_directions(names), typical.meanings, meanings, targets)
        projection = replace(projection, names=by_name)

    left_out = targets
    if rows:
        prior = projection.scores(rows)
        # The more the archive knows, the less one window may overrule it.
        penalty = PENALTY + ARCHIVE_PENALTY * archive.size / len(reviews)
        weights, left_out = kernel_ridge(rows, targets - 1 / projection.classes - prior, penalty)
        projection, left_out = replace(projection, window=weights), prior + left_out
    scale = root_mean_square(projection.scores(typical))
    return replace(projection, scale=scale), left_out / scale
