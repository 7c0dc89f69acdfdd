"""Fit the projection from the skim reader's features to class scores."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, root_mean_square
from altext.model.bayes import own_scores
from altext.model.classifier import SkimProjection
from altext.model.close import CloseFit
from altext.model.echo import Echo, echo_of
from altext.model.features.linear import GramColumns, Weights
from altext.model.names import name_prior
from altext.model.parameters import ModelParameters
from altext.model.ridge import kernel_ridge
from altext.model.statistics import Statistics, guesses_for, self_train, teaching_bayes
from altext.model.training.training_set import TrainingSet
from altext.text.documents import skimmed


class SkimFit(NamedTuple):
    projection: SkimProjection
    left_out: Floats
    """The ridge's scores for the window's examples, each as if it had not been in the fit."""
    points: Floats
    """The same with naive Bayes mixed in."""
    guesses_left_out: Floats
    """The ridge's scores for the reviews that the close reader guessed, likewise."""


def fit_skim(
    training: TrainingSet, statistics: Statistics, close: CloseFit | None, parameters: ModelParameters
) -> SkimFit:
    """Fit on the window and on the close reader's guesses, from what the archive or the names say."""
    p, classes, window = parameters.skim, len(training.classes), training.chosen(training.in_window)
    vocabulary, archive, reference = statistics.vocabulary, statistics.archive, statistics.reference
    guessed, targets = (
        ([], training.votes) if close is None else (close.guessed, np.vstack([training.votes, close.guesses]))
    )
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
    projection, left_out = replace(projection, scale=scale), left_out / scale

    b, labels = parameters.bayes, len(training.examples)
    weight = (
        b.weight * min(1, len(training.sample) / b.full_weight_reviews) / (1 + labels / b.half_weight_labels)
    )
    bayes = statistics.bayes or self_train(training, projection, parameters)
    projection = replace(projection, bayes=bayes, bayes_weight=weight)
    # Naive Bayes has learned each label at second hand. With few labels of a class, that would show.
    points = (
        projection.blend(left_out, rows, labels / (labels + b.echo_labels * classes)) if rows else left_out
    )
    return SkimFit(projection, left_out[: len(window)], points[: len(window)], left_out[len(window) :])


def skim_echo(
    training: TrainingSet, skim: SkimFit, close: CloseFit | None, p: ModelParameters
) -> Echo | None:
    projection, parts = skim.projection, []
    weight = projection.bayes_weight if projection.bayes else 0
    if close and close.guessed:
        scores = projection.ridge_scores(projection.vocabulary.features(skimmed(close.guessed)))
        parts.append((close.guessed, (scores - skim.guesses_left_out) / (1 + weight)))
    if projection.bayes:
        taught, _ = teaching_bayes(training, p)
        scores = own_scores(projection.bayes, list(guesses_for(taught, projection)), p.bayes)
        parts.append((taught, scores * weight / (1 + weight)))
    return echo_of(*parts) if parts else None
