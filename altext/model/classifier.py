"""What a fit leaves behind: numbers and class names, and no review's text.

The names of these fields, and of those within them, are the format of model files.
"""

from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, Mask, margins, unit_rows
from altext.model.bayes import NaiveBayes
from altext.model.calibration import Calibration, Tempering
from altext.model.echo import Echo
from altext.model.features.linear import Features, Weights
from altext.model.features.vocabulary import Vocabulary
from altext.model.parzen import Parzen
from altext.text.skim import Skimmed


@dataclass(frozen=True)
class SkimProjection:
    """From the skim reader's features to class scores with a root mean square of about 1."""

    vocabulary: Vocabulary
    archive: Weights | None
    """Fitted on the labels that have left the window."""
    window: Weights
    scale: float
    bayes: NaiveBayes | None = None
    bayes_weight: float = 0.0

    def scores(self, batch: Skimmed) -> Floats:
        return self.blend(self.ridge_scores(features := self.vocabulary.features(batch)), features)

    def blend(self, ridge_scores: Floats, features: Features, share: float = 1.0) -> Floats:
        """Mix in naive Bayes, with this `share` of its weight."""
        weight = share * self.bayes_weight
        return (
            (ridge_scores + weight * self.bayes.scores(features)) / (1 + weight)
            if self.bayes
            else ridge_scores
        )

    def ridge_scores(self, features: Features) -> Floats:
        scores = self.window.score(features)
        return (scores + self.archive.score(features) if self.archive else scores) / self.scale


@dataclass(frozen=True)
class CloseProjection:
    """The same from the close reader's vectors."""

    centre: Floats
    weights: Floats
    weight: float
    """In the mix of both readers' scores, from 0 to 1."""

    def rows(self, vectors: Floats) -> Floats:
        return unit_rows(vectors - self.centre)

    def scores(self, vectors: Floats) -> Floats:
        return self.rows(vectors) @ self.weights

    def mix(self, skim_scores: Floats, close_scores: Floats) -> Floats:
        return (1 - self.weight) * skim_scores + self.weight * close_scores


@dataclass(frozen=True)
class Skimming:
    """Predicts the reviews that are only skimmed."""

    projection: SkimProjection
    parzen: Parzen
    tempering: Tempering
    echo: Echo | None = None

    def scores(self, batch: Skimmed) -> Floats:
        scores = self.projection.scores(batch)
        return scores - self.echo.of(batch.keys) if self.echo else scores


@dataclass(frozen=True)
class CloseReading:
    """Predicts the reviews that are read closely too, from both readers' scores."""

    projection: CloseProjection
    parzen: Parzen
    tempering: Tempering
    margin: float
    """It is for the reviews that the skim reader calls by less than this."""
    echo: Echo | None = None


@dataclass(frozen=True)
class Classifier:
    classes: tuple[str, ...]
    labels: int
    """How many it rests on."""
    shares: Floats
    """The prediction where the text says nothing."""
    skim: Skimming | None = None
    """None until there are two classes to tell apart."""
    close: CloseReading | None = None
    calibration: Calibration = Calibration()


class Opinions:
    """What a classifier makes of a batch: the skim reader's opinion, and then the close reader's too."""

    def __init__(self, classifier: Classifier, batch: Skimmed) -> None:
        self._close, self._calibration, self._keys = classifier.close, classifier.calibration, batch.keys
        self.blank: Mask = batch.lengths == 0
        self.counted = np.tile(classifier.shares, (batch.size, 1))
        """(reviews, classes): the Parzen classifier's probabilities. Their scale does not move with the
        number of labels, so doubt is measured on these."""
        self.raw, self.scores = self.counted.copy(), np.zeros_like(self.counted)
        if skim := classifier.skim:
            self.scores = skim.scores(batch)
            self._predict(~self.blank, skim)

    def in_doubt(self) -> list[int]:
        """The rows that the classifier would have read closely."""
        if self._close is None:
            return []
        rows: list[int] = np.flatnonzero(~self.blank & (margins(self.counted) < self._close.margin)).tolist()
        return rows

    def reconsider(self, rows: list[int], vectors: Floats) -> None:
        """Take in the close reader's `vectors` for these rows."""
        if (close := self._close) and rows:
            scores = close.projection.scores(vectors) - (close.echo.of(self._keys[rows]) if close.echo else 0)
            self.scores[rows] = close.projection.mix(self.scores[rows], scores)
            self._predict(rows, close)

    def calibrated(self) -> Floats:
        """A blank text keeps the class shares."""
        return np.where(self.blank[:, None], self.raw, self._calibration.apply(self.raw))

    def _predict(self, rows: Mask | list[int], reader: Skimming | CloseReading) -> None:
        self.counted[rows] = reader.parzen.probabilities(self.scores[rows])
        self.raw[rows] = reader.tempering.apply(self.counted[rows])
