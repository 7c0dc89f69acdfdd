"""The classifier: two projections into class scores, and a Parzen window that predicts from them."""

from dataclasses import dataclass

from altext.arrays import Floats, Mask
from altext.stream.bayes import SelfTaughtBayes
from altext.stream.close_projection import CloseProjection
from altext.stream.parzen import Parzen
from altext.stream.skim_projection import SkimProjection
from altext.stream.vocabulary import Vocabulary
from altext.text.skim import Skimmed


@dataclass(frozen=True)
class CloseClassifier:
    """Predicts the reviews that were read closely, from the part of the window that was too."""

    projection: CloseProjection
    say: float
    """The close reader's weight in the mix of both readers' scores, from 0 to 1."""
    own_parzen: Parzen
    parzen: Parzen
    """For the mixed scores."""

    def alone(self, vectors: Floats) -> Floats:
        return self.own_parzen.probabilities(self.projection.scores(vectors))

    def mix(self, skim_scores: Floats, vectors: Floats) -> Floats:
        return (1 - self.say) * skim_scores + self.say * self.projection.scores(vectors)


@dataclass(frozen=True)
class Classifier:
    """One fit. Its vocabulary and naive Bayes counts go on following the stream."""

    vocabulary: Vocabulary
    projection: SkimProjection
    bayes: SelfTaughtBayes
    labels: int
    parzen: Parzen
    close: CloseClassifier | None

    @property
    def classes(self) -> int:
        return int(self.parzen.votes.shape[1])

    def skim(self, batch: Skimmed, fresh: Mask | None = None) -> tuple[Floats, Floats]:
        """The ridge's own scores, which naive Bayes learns from, and the blend of the two.

        The scale of the blend follows the `fresh` reviews. Without those, nothing changes.
        """
        own = self.projection.scores(self.vocabulary.features(batch))
        evidence = self.bayes.evidence(batch)
        if fresh is not None:
            self.bayes.rescale(evidence[fresh])
        return own, self.bayes.blend(own, evidence, self.labels)

    def reconsider(self, probabilities: Floats, scores: Floats, rows: list[int], vectors: Floats) -> None:
        """Replace the skim reader's scores and probabilities for the `rows` that were read closely."""
        if self.close and rows:
            scores[rows] = self.close.mix(scores[rows], vectors)
            probabilities[rows] = self.close.parzen.probabilities(scores[rows])
