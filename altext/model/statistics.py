"""The parts of a fit that go through the whole sample, or through all the older labels.

They change slowly, so a running learner hands them on from one fit to the next for a while.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from altext.arrays import Floats
from altext.model.bayes import NaiveBayes, fit_bayes
from altext.model.classifier import SkimProjection
from altext.model.features.linear import Features, Weights
from altext.model.features.vocabulary import Vocabulary, fit_vocabulary
from altext.model.parameters import ModelParameters
from altext.model.ridge import iterative_ridge
from altext.model.training.training_set import TrainingSet
from altext.text.documents import Document, in_batches, skimmed
from altext.text.encoder import Encoder


@dataclass(frozen=True)
class Statistics:
    vocabulary: Vocabulary
    fluency: float
    """How well the text model reads the stream's language, from 0 to 1."""
    reference: Features
    """The latest reviews, which set the scale of the scores."""
    archive: Weights | None = None
    """A ridge fit of the labels that have left the window."""
    bayes: NaiveBayes | None = None


def count(
    training: TrainingSet, encoder: Encoder, p: ModelParameters, earlier: Vocabulary | None = None
) -> Statistics:
    """Those that no label's class has a part in."""
    typical, fluency = training.typical(p.sample.fewest), 1.0
    keys = {each.key for each in typical}
    others = [each for each in training.examples if each.key not in keys]
    vocabulary = fit_vocabulary(typical, others, encoder.features, p, earlier)
    if training.close_read or training.names:
        fragments = encoder.fragment_share([each.text for each in typical[-p.sample.fewest :]])
        fluency = float(np.interp(fragments, p.sample.fragment_shares, (1, 0)))
    reference = skimmed(typical[-p.sample.reference :])
    return Statistics(vocabulary, fluency, vocabulary.features(reference))


def with_archive(statistics: Statistics, training: TrainingSet, p: ModelParameters) -> Statistics:
    if statistics.archive or training.in_window.all() or not p.skim.archive_iterations:
        return statistics
    rows = statistics.vocabulary.features(skimmed(training.chosen(~training.in_window)))
    targets = training.targets[~training.in_window]
    return replace(
        statistics, archive=iterative_ridge(rows, targets, p.skim.penalty, p.skim.archive_iterations)
    )


def self_train(training: TrainingSet, ridge: SkimProjection, p: ModelParameters) -> NaiveBayes | None:
    taught, held_out = teaching_bayes(training, p)
    if not (p.bayes.weight and held_out):
        return None
    reference = ridge.vocabulary.features(skimmed(held_out))
    return fit_bayes(guesses_for(taught, ridge), len(training.classes), reference, p.bayes)


def teaching_bayes(training: TrainingSet, p: ModelParameters) -> tuple[list[Document], list[Document]]:
    """A review's own guess inflates its evidence, so the scale comes from others, the second list."""
    unlabelled = training.unlabelled(training.sample)
    taught = len(unlabelled) - min(p.sample.reference, len(unlabelled) // p.bayes.held_out_of)
    return unlabelled[:taught], unlabelled[taught:]


def guesses_for(documents: list[Document], ridge: SkimProjection) -> Iterator[tuple[Features, Floats]]:
    return (
        (each, ridge.ridge_scores(each)) for each in map(ridge.vocabulary.features, in_batches(documents))
    )
