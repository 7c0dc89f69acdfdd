"""Scores from a confusion matrix, and from a learning curve."""

from collections.abc import Sequence

import numpy as np

from altext.arrays import Floats, Ints

SCORES = ("accuracy", "precision", "recall", "f1", "specificity")


def confusion_matrix(truths: Ints, predicted: Ints, classes: int) -> Ints:
    """(true class, predicted class + 1). The last column counts -1, which stands for no prediction."""
    matrix = np.zeros((classes, classes + 1), int)
    np.add.at(matrix, (truths, predicted), 1)
    return matrix


def scores(confusion: Ints, positive: int | None) -> dict[str, float]:
    """Those of the `positive` class; or else the mean over the classes that occur or were predicted."""
    total, right = confusion.sum(), confusion.diagonal()
    actual, called = confusion.sum(axis=1), confusion.sum(axis=0)[:-1]
    by_class = {
        "precision": _share(right, called),
        "recall": _share(right, actual),
        "f1": _share(2 * right, actual + called),
        "specificity": 1 - _share(called - right, total - actual),
    }
    counted = actual + called > 0 if positive is None else [positive]
    means = {name: float(values[counted].mean()) for name, values in by_class.items()}
    return {"accuracy": float(right.sum() / total), **means}


def _share(part: Ints, whole: Ints) -> Floats:
    return part / np.maximum(whole, 1)


def area_under(places: Sequence[int], accuracies: Sequence[float]) -> float:
    """As a share of the curve's width, so it reads as the mean accuracy along the way."""
    width = places[-1] - places[0]
    return float(np.trapezoid(accuracies, places) / width) if width else accuracies[-1]


def labels_to_reach(target: float, labels: Sequence[int], accuracies: Sequence[float]) -> int | None:
    return next((spent for spent, reached in zip(labels, accuracies, strict=True) if reached >= target), None)
