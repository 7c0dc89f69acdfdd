"""The classifier: two projections into class scores, and a Parzen window that predicts from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, Mask
from altext.stream.archive import Archive
from altext.stream.bayes import SelfTaughtBayes
from altext.stream.close_projection import CloseProjection
from altext.stream.corpus import Corpus
from altext.stream.parzen import Parzen
from altext.stream.skim_projection import SkimProjection
from altext.stream.window import Example, one_hot, skimmed
from altext.text.skim import Skimmed

TYPICAL_REVIEWS = 100
TAUGHT_REVIEWS = 600
# The close reader gives no lessons with less say than the first of these, and all from the second.
TEACHING = (0.35, 0.6)


class Reading(NamedTuple):
    """An unlabelled review that was read closely."""

    review: Skimmed
    vector: Floats


class Names(NamedTuple):
    """The class names as each reader sees them: (classes, width)."""

    meanings: Floats
    vectors: Floats


@dataclass(frozen=True)
class Evidence:
    """Everything that a classifier is fitted on."""

    classes: int
    window: Sequence[Example]
    older: Sequence[Example]
    readings: Sequence[Reading]
    names: Names | None
    close_say: float
    """The close reader's weight in the mix of both readers' scores, from 0 to 1."""


class Classifier:
    """One fit. A refit makes a new one, from the same corpus, archive and naive Bayes counts."""

    def __init__(self, evidence: Evidence, corpus: Corpus, archive: Archive, bayes: SelfTaughtBayes) -> None:
        self._corpus, self._bayes = corpus, bayes
        self.classes = evidence.classes
        self._labels = len(evidence.older) + len(evidence.window)
        window, names = evidence.window, evidence.names
        votes = one_hot(window, self.classes)
        reviews, targets = [example.review for example in window], votes

        self.close = CloseClassifier(evidence, votes) if _can_read_closely(evidence) else None
        # The close reader's guesses are further training rows for the skim reader.
        lessons = int(np.interp(evidence.close_say, TEACHING, (0, TAUGHT_REVIEWS)))
        if self.close and lessons:
            taught, vectors = zip(*evidence.readings[-lessons:], strict=True)
            reviews, targets = [*reviews, *taught], np.vstack([votes, self.close.alone(np.array(vectors))])
        latest = corpus.latest(TYPICAL_REVIEWS) if corpus.distinct else skimmed(window)
        self._skim = SkimProjection(corpus, latest, reviews, targets, archive, names and names.meanings)

        bayes.grow(self.classes)
        if not bayes.scaled:
            bayes.rescale(bayes.evidence(latest))
        left_out = self._skim.left_out[: len(window)]
        points = bayes.blend(left_out, bayes.evidence(skimmed(window)), self._labels) if window else left_out
        self.parzen = Parzen(points, votes)
        if self.close:
            self.close.place(points)

    def skim(self, batch: Skimmed, fresh: Mask) -> tuple[Floats, Floats]:
        """The ridge's own scores, which naive Bayes learns from, and the blend of the two."""
        own = self._skim.scores(self._corpus.features(batch))
        evidence = self._bayes.evidence(batch)
        self._bayes.rescale(evidence[fresh])
        return own, self._bayes.blend(own, evidence, self._labels)


class CloseClassifier:
    """Predicts the reviews that were read closely, from the part of the window that was too."""

    def __init__(self, evidence: Evidence, votes: Floats) -> None:
        examples = [example for example in (*evidence.older, *evidence.window) if example.vector is not None]
        unlabelled = np.array([reading.vector for reading in evidence.readings])
        names = evidence.names and evidence.names.vectors
        self.projection = CloseProjection(examples, unlabelled, evidence.classes, names)
        self._say = evidence.close_say
        self._read = [row for row, example in enumerate(evidence.window) if example.vector is not None]
        left_out = self.projection.left_out
        self._alone = self._mixed = Parzen(left_out[len(left_out) - len(self._read) :], votes[self._read])

    def place(self, skim_points: Floats) -> None:
        """Take note of where the skim reader puts the window's reviews."""
        self._mixed = Parzen(self._mix(skim_points[self._read], self._alone.points), self._alone.votes)

    def alone(self, vectors: Floats) -> Floats:
        return self._alone.probabilities(self.projection.scores(vectors))

    def with_skim(self, skim_scores: Floats, vectors: Floats) -> Floats:
        return self._mixed.probabilities(self._mix(skim_scores, self.projection.scores(vectors)))

    def _mix(self, skim: Floats, close: Floats) -> Floats:
        return (1 - self._say) * skim + self._say * close


def _can_read_closely(evidence: Evidence) -> bool:
    """While most of the window waits to be read, as after a lost cache, the skim reader knows better."""
    read = sum(example.vector is not None for example in evidence.window)
    return bool(evidence.readings) and read >= len(evidence.window) / 2
