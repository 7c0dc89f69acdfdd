"""What the two readers make of one batch of reviews."""

import numpy as np

from altext.arrays import Floats, Mask
from altext.stream.classifier import Classifier
from altext.stream.feedback import Guess
from altext.stream.novelty import Novelty
from altext.stream.strategies import Candidates
from altext.stream.surges import Surges
from altext.text.skim import Skimmed

# How much novelty counts beside doubt, in choosing what to ask.
NOVELTY_POWER = 0.5


class Opinions:
    """The skim reader's at first, and then the close reader's too. None of it is calibrated."""

    def __init__(self, classifier: Classifier | None, batch: Skimmed, fresh: Mask, shares: Floats) -> None:
        self._classifier, self._fresh = classifier, fresh
        self.blank: Mask = batch.lengths == 0
        self.skim_alone = np.tile(shares, (batch.size, 1))
        self.vectors: dict[int, Floats] = {}
        """By row, for those that were read closely."""
        if classifier:
            self.ridge_scores, self._scores = classifier.skim(batch, fresh)
            self.skim_alone[~self.blank] = classifier.parzen.probabilities(self._scores[~self.blank])
        self.probabilities = self.skim_alone.copy()

    def read_closely(self, rows: list[int], vectors: Floats) -> None:
        self.vectors = dict(zip(rows, vectors, strict=True))
        if self._classifier:
            self._classifier.reconsider(self.probabilities, self._scores, rows, vectors)

    def candidates(self, surges: Surges, novelty: Novelty | None) -> Candidates:
        classifier, weights = self._classifier, np.ones(len(self.blank))
        if classifier is None:
            return Candidates(self.probabilities, weights, self._fresh, self.blank)
        parzens = [classifier.parzen] * len(weights)
        if (close := classifier.close) and novelty and self.vectors:
            places = close.projection.rows(np.array(list(self.vectors.values())))
            weights[list(self.vectors)] = novelty.of(places) ** NOVELTY_POWER
            for row in self.vectors:
                parzens[row] = close.parzen
        shifted = surges.apply(self.probabilities)
        return Candidates(shifted, weights, self._fresh, self.blank, self._scores, parzens)

    def guess(self, row: int) -> Guess:
        vector, views = self.vectors.get(row), None
        if self._classifier and (close := self._classifier.close) and vector is not None:
            views = self.skim_alone[row].copy(), close.alone(vector[None])[0]
        return Guess(self.probabilities[row].copy(), vector, views)
