"""From the skim reader's features to class scores."""

from collections.abc import Sequence

import numpy as np

from altext.arrays import Floats, root_mean_square
from altext.stream.archive import Archive
from altext.stream.corpus import Corpus
from altext.stream.features import Features, Weights
from altext.stream.names import name_directions, name_prior
from altext.stream.ridge import kernel_ridge
from altext.text.skim import Skimmed

PENALTY = 1.0
ARCHIVE_PENALTY = 0.5


class SkimProjection:
    def __init__(
        self,
        corpus: Corpus,
        latest: Skimmed,
        reviews: Sequence[Skimmed],
        targets: Floats,
        archive: Archive,
        names: Floats | None,
    ) -> None:
        """Fit on reviews and their class probabilities, starting from what the archive and names say.

        The `latest` reviews of the stream set the scale of the scores.
        """
        self._archive, self._names = archive.weights, None
        self._weights: Weights | None = None
        self._scale = 1.0
        typical = corpus.features(latest)
        rows = corpus.features(Skimmed.join(reviews)) if reviews else None
        self._classes = targets.shape[1]
        if names is not None and archive.weights is None:
            meanings = rows.meanings if rows else typical.meanings[:0]
            self._names = name_prior(name_directions(names), typical.meanings, meanings, targets)

        self.left_out = targets
        if rows:
            prior = self.scores(rows)
            # The more the archive knows, the less one window may overrule it.
            penalty = PENALTY + ARCHIVE_PENALTY * archive.size / len(reviews)
            self._weights, left_out = kernel_ridge(rows, targets - 1 / self._classes - prior, penalty)
            self.left_out = prior + left_out
        self._scale = root_mean_square(self.scores(typical))
        self.left_out = self.left_out / self._scale

    def scores(self, features: Features) -> Floats:
        """(reviews, classes), with a root mean square of about 1."""
        scores = np.zeros((len(features.meanings), self._classes), np.float32)
        for weights in (self._archive, self._weights):
            if weights is not None:
                scores += weights.score(features)
        if self._names is not None:
            scores += features.meanings @ self._names
        return scores / self._scale
