"""Fit the projection from the skim reader's features to class scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from altext.arrays import Floats, root_mean_square
from altext.model.classifier import SkimProjection
from altext.model.features.linear import Features, GramColumns, Weights
from altext.model.names import name_prior
from altext.model.parameters import ModelParameters
from altext.model.ridge import kernel_ridge
from altext.model.statistics import Statistics
from altext.model.training.training_set import TrainingSet
from altext.text.documents import Document, skimmed


def fit_skim(
    training: TrainingSet,
    statistics: Statistics,
    guessed: Sequence[Document],
    guesses: Floats,
    parameters: ModelParameters,
) -> tuple[SkimProjection, Floats, Features | None]:
    """Fit on the window and on the close reader's `guesses`, starting from what the archive or names say.

    Each row's leave-one-out scores and its features come back too, the window's first.
    """
    p, classes, window = parameters.skim, len(training.classes), training.chosen(training.in_window)
    vocabulary, archive, reference = statistics.vocabulary, statistics.archive, statistics.reference
    targets = np.vstack([training.targets[training.in_window], guesses])
    rows = vocabulary.features(skimmed([*window, *guessed])) if len(targets) else None
    by_name = np.zeros((reference.embeddings.shape[1], classes), np.float32)
    if training.names and archive is None:
        embeddings = rows.embeddings if rows else reference.embeddings[:0]
        names = skimmed(training.names).embeddings
        by_name = name_prior(names, reference.embeddings, embeddings, targets, parameters.names)

    left_out = targets
    weights = Weights(GramColumns(np.zeros(0, int)), targets, by_name, targets)
    if rows:
        prior = archive.score(rows) if archive else rows.embeddings @ by_name
        # The more the archive knows, the less one window may overrule it.
        older = len(training.examples) - len(window) if archive else 0
        weights, left_out = kernel_ridge(
            rows, targets - 1 / classes - prior, p.penalty + p.archive_penalty * older / len(targets)
        )
        weights, left_out = replace(weights, embeddings=weights.embeddings + by_name), prior + left_out
    projection = SkimProjection(vocabulary, archive, weights, scale=1.0)
    scale = root_mean_square(projection.ridge_scores(reference))
    return replace(projection, scale=scale), left_out / scale, rows
