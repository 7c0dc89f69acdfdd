"""Fit the projection from the close reader's vectors to class scores."""

from typing import NamedTuple

import numpy as np

from altext.arrays import TINY, Floats, root_mean_square, softmax, unit_rows
from altext.model.classifier import CloseProjection
from altext.model.echo import Echo, echo_of
from altext.model.names import name_prior
from altext.model.parameters import CloseParameters, ModelParameters
from altext.model.parzen import fit_parzen
from altext.model.ridge import dense_ridge, regularised_inverse
from altext.model.training.training_set import TrainingSet
from altext.text.documents import Document, vectors_of
from altext.text.encoder import Encoder


class CloseFit(NamedTuple):
    projection: CloseProjection
    left_out: Floats
    """The scores of the window's examples that were read, each as if it had not been in the fit."""
    guessed: list[Document]
    guesses: Floats
    """Unlabelled reviews with its probabilities for them, which the skim reader learns from."""
    labelled: Floats
    typical: Floats
    """The rows of all the examples that were read, and of reviews that stand for the stream."""
    echo: Echo | None


def fit_close(
    training: TrainingSet, encoder: Encoder, fluency: float, parameters: ModelParameters
) -> CloseFit | None:
    if not (training.is_read.any() or training.read_sample):
        return None
    p, examples = parameters.close, training.chosen(training.is_read)
    targets, in_window = training.targets[training.is_read], training.in_window[training.is_read]
    unlabelled = training.unlabelled(training.read_sample)
    # Queried texts all lie near the boundary, so they stand in for the stream only while there is none.
    is_young = len(training.read_sample) < parameters.sample.fewest
    typical = vectors_of(encoder, [*unlabelled, *examples] if is_young else training.read_sample)
    names = vectors_of(encoder, training.names)
    # With the names in it, the centre is sensible from the first review on.
    around = np.vstack([typical, *([names.mean(axis=0)] if training.names else [])])
    # In double precision, or texts that all read alike, as emoji do, would differ from it by rounding.
    centre = around.mean(axis=0, dtype=float).astype(np.float32)
    typical, rows, guessed = (
        unit_rows(vectors.reshape(-1, len(centre)) - centre)
        for vectors in (typical, vectors_of(encoder, examples), vectors_of(encoder, unlabelled))
    )

    prior = np.zeros((len(centre), len(training.classes)), np.float32)
    if training.names:
        prior = name_prior(names, typical, rows, targets, parameters.names)
    weights, left_out = dense_ridge(rows, targets - 1 / len(training.classes) - rows @ prior, p.penalty)
    weights, left_out = weights + prior, left_out + rows @ prior

    scales = _class_scales(typical @ weights, p.evenness)
    clusters, own = _cluster_weights(guessed, guessed @ weights / scales, p)
    weights, left_out = weights / scales + clusters, left_out / scales + rows @ clusters
    scale = root_mean_square(typical @ weights)
    projection = CloseProjection(centre, weights / scale, float(np.interp(fluency, (0, 1), p.weights)))
    left_out, first = left_out[in_window] / scale, max(0, len(guessed) - int(fluency * p.pseudo_labels))
    guesses = fit_parzen(left_out, targets[in_window], parameters.parzen).probabilities(
        guessed[first:] @ projection.weights
    )
    return CloseFit(
        projection, left_out, unlabelled[first:], guesses, rows, typical, echo_of((unlabelled, own / scale))
    )


def _class_scales(scores: Floats, evenness: float) -> Floats:
    """Divisors that bring the scores to a root mean square of 1, and each class's that far towards it."""
    spreads = np.sqrt(np.square(scores).mean(axis=0))
    # A class with no label has scores of nearly zero, which must stay small.
    scales: Floats = (spreads / (spreads.mean() + TINY) + 0.1) ** evenness
    return scales * root_mean_square(scores / scales)


def _cluster_weights(rows: Floats, scores: Floats, p: CloseParameters) -> tuple[Floats, Floats]:
    """The weights of a ridge fit on its own guesses, and what each row added to its own scores."""
    guesses = softmax(p.cluster_sharpness * scores)
    guesses -= guesses.sum(axis=0) / max(len(rows), 1)
    shifts = rows @ regularised_inverse(rows, p.cluster_penalty * (len(rows) + 1) / rows.shape[1])
    guesses /= np.linalg.norm(shifts.T @ guesses, axis=0) + TINY
    guesses -= guesses.mean(axis=1, keepdims=True)
    fitted, leverage = rows @ (weights := shifts.T @ guesses), np.einsum("ij,ij->i", shifts, rows)[:, None]
    scale = p.cluster_weight * min(1.0, len(rows) / p.cluster_reviews) / root_mean_square(fitted)
    return scale * weights, scale * leverage / (1 - leverage) * (guesses - fitted)
