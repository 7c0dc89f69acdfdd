"""A pool as strategies see it: rows of features, the labels so far, and a classifier."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.extmath import randomized_svd

from altext.arrays import Floats, Ints, Mask, softmax
from altext.errors import AltextError

UNLABELLED = -1
# Sparse features are reduced to this many axes for the strategies that measure distances.
SPARSE_AXES = 100

Matrix = Any
"""(rows, features): a NumPy array or a SciPy sparse matrix."""


class Pool:
    def __init__(
        self,
        features: Matrix,
        labels: ArrayLike,
        classes: int,
        classifier: Any = None,
        *,
        pending: ArrayLike | None = None,
        points: Floats | None = None,
    ) -> None:
        """`labels` are numbers below `classes`, with -1 or NaN for none. `classifier` is fitted, or None.

        `pending` marks the rows that were asked about and have no label yet. `points` spares the
        reduction of sparse features: pass those of an earlier pool with the same features.
        """
        self.features: Matrix = features.tocsr() if sparse.issparse(features) else np.asarray(features)
        self.labels: Ints = np.nan_to_num(np.asarray(labels, float), nan=UNLABELLED).astype(int)
        if self.features.ndim != 2 or self.labels.shape != self.features.shape[:1]:
            raise AltextError(
                f"A pool needs one label for each row of features, but their shapes are {self.labels.shape} "
                f"and {self.features.shape}."
            )
        if len(wrong := self.labels[(self.labels < UNLABELLED) | (self.labels >= classes)]):
            raise AltextError(f"A label is {wrong[0]}. Give numbers below {classes}, or -1 for no label.")
        # With one class known, there is still another to find.
        self.classes = max(classes, 2)
        self.classifier = classifier
        self.labelled: Mask = self.labels != UNLABELLED
        self.taken: Mask = self.labelled | (False if pending is None else np.asarray(pending, bool))
        self.candidates: Ints = np.flatnonzero(~self.taken)
        """The rows that may be picked."""
        if points is not None:
            self.points = points

    @cached_property
    def points(self) -> Floats:
        return dense_points(self.features)

    def probabilities(self, rows: Matrix) -> Floats:
        """For any rows of features: (rows, classes). With no classifier, every class is as likely."""
        if self.classifier is None:
            return np.full((rows.shape[0], self.classes), 1 / self.classes)
        return probabilities_of(self.classifier, rows, self.classes)

    def readable(self, rows: Matrix) -> Matrix:
        return readable_by(self.classifier, rows)


def dense_points(features: Matrix) -> Floats:
    """Dense features as they are, and sparse ones along their main axes."""
    if not sparse.issparse(features):
        return np.asarray(features, np.result_type(features.dtype, np.float32))
    if min(features.shape) <= SPARSE_AXES and features.shape[1] <= SPARSE_AXES:
        return np.asarray(features.toarray(), np.float32)
    axes = min(SPARSE_AXES, *features.shape)
    positions, lengths, _ = randomized_svd(features.astype(np.float32), axes, n_iter=3, random_state=0)
    return np.asarray(positions * lengths, np.float32)


def readable_by(classifier: Any, rows: Matrix) -> Matrix:
    """scikit-activeml's classifiers refuse sparse rows."""
    return rows.toarray() if sparse.issparse(rows) and hasattr(classifier, "missing_label") else rows


def clone_for(classifier: Any, labels: int) -> Any:
    """An unfitted copy. It looks at no more neighbours than there are labels."""
    copy = clone(classifier, safe=False)
    if (getattr(copy, "n_neighbors", None) or 0) > labels:
        copy.n_neighbors = labels
    return copy


def probabilities_of(classifier: Any, rows: Matrix, classes: int) -> Floats:
    """A column for every class, though the classifier may have seen only some, or give only scores."""
    rows = readable_by(classifier, rows)
    if hasattr(classifier, "predict_proba"):
        known = classifier.predict_proba(rows)
    elif hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(rows)
        known = softmax(np.column_stack([np.zeros(len(scores)), scores]) if scores.ndim == 1 else scores)
    else:
        return np.eye(classes).take(np.asarray(classifier.predict(rows), int), axis=0)
    probabilities = np.zeros((len(known), classes))
    probabilities[:, np.asarray(getattr(classifier, "classes_", range(known.shape[1])), int)] = known
    return probabilities
