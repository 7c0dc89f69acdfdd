"""The classifier: two projections into class scores, and a Parzen window that predicts from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, root_mean_square
from altext.stream.archive import Archive
from altext.stream.bayes import SelfTaughtBayes
from altext.stream.close_projection import CloseProjection
from altext.stream.corpus import Corpus
from altext.stream.parzen import Parzen
from altext.stream.skim_projection import TYPICAL_REVIEWS, SkimProjection
from altext.stream.window import Example, one_hot, skimmed
from altext.text.skim import Review, Skimmed

TAUGHT_REVIEWS = 600
CLOSE_WEIGHT = 2.0
RELIABILITY = 4.0
MOST_TRUST = 1.5


class Reading(NamedTuple):
    """An unlabelled review that was read closely."""

    review: Review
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


class Classifier:
    """One fit. A refit makes a new one, from the same corpus, archive and naive Bayes counts."""

    def __init__(self, evidence: Evidence, corpus: Corpus, archive: Archive, bayes: SelfTaughtBayes) -> None:
        self._corpus, self._bayes = corpus, bayes
        self.classes = evidence.classes
        window, names = evidence.window, evidence.names
        votes = one_hot(window, self.classes)
        reviews, targets = [example.review for example in window], votes

        self.close = _fit_close(evidence)
        if self.close:
            read = [row for row, example in enumerate(window) if example in self.close.left_out]
            close_points = np.array([self.close.left_out[window[row]] for row in read], np.float32)
            close_points = close_points.reshape(len(read), self.classes)
            # The close reader's guesses are further training rows for the skim reader.
            taught = evidence.readings[-TAUGHT_REVIEWS:]
            scores = self.close.scores(np.array([reading.vector for reading in taught]))
            guesses = Parzen(close_points, votes[read]).probabilities(scores)
            reviews, targets = reviews + [reading.review for reading in taught], np.vstack([votes, guesses])

        self._skim = SkimProjection(corpus, reviews, targets, archive, names and names.meanings)
        bayes.grow(self.classes)
        if not bayes.scaled:
            bayes.rescale(
                bayes.evidence(corpus.latest(TYPICAL_REVIEWS) if corpus.distinct else skimmed(window))
            )
        left_out = self._skim.left_out[: len(window)]
        points = bayes.blend(left_out, bayes.evidence(skimmed(window))) if window else left_out
        self.parzen = self.close_parzen = Parzen(points, votes)
        if self.close:
            odds = CLOSE_WEIGHT * _relative_trust(close_points, left_out[read], votes[read], len(window))
            self._close_share = odds / (1 + odds)
            self.close_parzen = Parzen(self._mix(points[read], close_points), votes[read])

    def skim(self, batch: Skimmed) -> tuple[Floats, Floats]:
        """The ridge's own scores, which naive Bayes learns from, and the blend of the two."""
        own = self._skim.scores(self._corpus.features(batch))
        evidence = self._bayes.evidence(batch)
        self._bayes.rescale(evidence)
        return own, self._bayes.blend(own, evidence)

    def look_closer(self, scores: Floats, vectors: Floats) -> Floats:
        """Probabilities for skimmed reviews that have now been read closely too."""
        if self.close is None:
            return self.parzen.probabilities(scores)
        return self.close_parzen.probabilities(self._mix(scores, self.close.scores(vectors)))

    def _mix(self, skim: Floats, close: Floats) -> Floats:
        return (1 - self._close_share) * skim + self._close_share * close


def _fit_close(evidence: Evidence) -> CloseProjection | None:
    examples = [example for example in (*evidence.older, *evidence.window) if example.vector is not None]
    # While most of the window waits to be read, as after a lost cache, the skim reader knows better.
    enough = sum(example.vector is not None for example in evidence.window) >= 0.5 * len(evidence.window)
    if not (evidence.readings and enough):
        return None
    vectors = np.array([reading.vector for reading in evidence.readings])
    return CloseProjection(examples, vectors, evidence.classes, evidence.names and evidence.names.vectors)


def _relative_trust(close: Floats, skim: Floats, votes: Floats, window: int) -> float:
    """Below 1 where the labels follow the skim reader more than the close one, as in a foreign language."""
    if len(votes) < 2:
        return 1.0
    labels = votes - votes.mean(axis=0)

    def agreement(scores: Floats) -> float:
        centred = scores - scores.mean(axis=0)
        return float((centred * labels).mean()) / root_mean_square(centred) / root_mean_square(labels)

    lead = (agreement(close) - agreement(skim)) * len(votes) / (len(votes) + 30)
    return min(float(np.exp(RELIABILITY * lead)), MOST_TRUST)
