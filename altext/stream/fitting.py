"""From labels, class names and the close reader's guesses to a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats
from altext.stream.archive import Archive
from altext.stream.bayes import SelfTaughtBayes
from altext.stream.classifier import Classifier, CloseClassifier
from altext.stream.close_projection import fit_close_projection
from altext.stream.corpus import Corpus
from altext.stream.novelty import Novelty
from altext.stream.parzen import Parzen
from altext.stream.skim_projection import fit_skim_projection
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


def fit_classifier(
    evidence: Evidence, corpus: Corpus, archive: Archive, bayes: SelfTaughtBayes
) -> tuple[Classifier, Novelty | None]:
    """The classifier, and a measure of which closely read reviews would teach it most."""
    window, names, say = evidence.window, evidence.names, evidence.close_say
    labels, votes = len(evidence.older) + len(window), one_hot(window, evidence.classes)
    reviews, targets = [example.review for example in window], votes

    read = [row for row, example in enumerate(window) if example.vector is not None]
    close = novelty = None
    # While most of the window waits to be read, as after a lost cache, the skim reader knows better.
    if (read or evidence.readings) and len(read) >= len(window) / 2:
        close, novelty = _fit_close(evidence, votes[read])
        # The close reader's guesses are further training rows for the skim reader.
        if evidence.readings and (lessons := int(np.interp(say, TEACHING, (0, TAUGHT_REVIEWS)))):
            taught, vectors = zip(*evidence.readings[-lessons:], strict=True)
            reviews, targets = [*reviews, *taught], np.vstack([votes, close.alone(np.array(vectors))])

    latest = corpus.latest(TYPICAL_REVIEWS) if corpus.distinct else skimmed(window)
    projection, left_out = fit_skim_projection(
        corpus.vocabulary, latest, reviews, targets, archive, names and names.meanings
    )
    bayes.grow(evidence.classes)
    if not bayes.scaled:
        bayes.rescale(bayes.evidence(latest))
    points = left_out[: len(window)]
    if window:
        points = bayes.blend(points, bayes.evidence(skimmed(window)), labels)
    if close:
        mixed = (1 - say) * points[read] + say * close.own_parzen.points
        close = replace(close, parzen=Parzen(mixed, votes[read]))
    return Classifier(corpus.vocabulary, projection, bayes, labels, Parzen(points, votes), close), novelty


def _fit_close(evidence: Evidence, votes: Floats) -> tuple[CloseClassifier, Novelty]:
    # Those of the window come last, which is where their leave-one-out scores are found.
    examples = [example for example in (*evidence.older, *evidence.window) if example.vector is not None]
    unlabelled = [reading.vector for reading in evidence.readings]
    names = evidence.names and evidence.names.vectors
    projection, left_out, novelty = fit_close_projection(examples, unlabelled, evidence.classes, names)
    parzen = Parzen(left_out[len(left_out) - len(votes) :], votes)
    return CloseClassifier(projection, evidence.close_say, parzen, parzen), novelty
