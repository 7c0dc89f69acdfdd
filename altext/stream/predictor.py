"""A classifier that has stopped learning. It holds numbers and class names, and no review's text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from altext.arrays import Floats, margins
from altext.flat import flatten, unflatten
from altext.speed import on_one_thread
from altext.stream.calibration import sharpen
from altext.stream.classifier import Classifier
from altext.stream.pacing import LARGEST_BATCH
from altext.text.close import CloseReader, VectorCache
from altext.text.model import TextModel
from altext.text.skim import SkimReader


class Predictions(NamedTuple):
    labels: list[str | None]
    probabilities: Floats
    """(reviews, classes)"""


@dataclass(frozen=True)
class Frozen:
    """The names of these fields, and of those within them, are the format of saved models."""

    classes: tuple[str, ...]
    shares: Floats
    """The prediction where the text says nothing."""
    classifier: Classifier | None
    close_margin: float
    """Reviews that the skim reader calls by less than this are read closely."""
    power: float
    """Calibrates the probabilities."""


def likeliest(classes: Sequence[str], probabilities: Floats) -> list[str | None]:
    if not classes:
        return [None] * len(probabilities)
    return [classes[number] for number in probabilities.argmax(axis=1).tolist()]


def by_class(classes: Sequence[str], probabilities: Floats) -> list[dict[str, float]]:
    """As messages carry them."""
    return [dict(zip(classes, row, strict=True)) for row in probabilities.astype(float).round(6).tolist()]


class Predictor:
    def __init__(self, model: TextModel, frozen: Frozen, vectors: VectorCache | None = None) -> None:
        self.frozen = frozen
        self._skim_reader, self._close_reader = SkimReader(model), CloseReader(model, vectors)

    @classmethod
    def from_arrays(cls, model: TextModel, arrays: Mapping[str, NDArray[Any]]) -> "Predictor":
        """Raises KeyError if an array is missing."""
        return cls(model, unflatten(Frozen, arrays))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return flatten(self.frozen)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.frozen.classes

    @on_one_thread
    def predict(self, texts: Sequence[str]) -> Predictions:
        probabilities = np.tile(self.frozen.shares, (len(texts), 1))
        if classifier := self.frozen.classifier:
            for start in range(0, len(texts), LARGEST_BATCH):
                part = slice(start, start + LARGEST_BATCH)
                self._classify(classifier, texts[part], probabilities[part])
        return Predictions(likeliest(self.classes, probabilities), probabilities)

    def _classify(self, classifier: Classifier, texts: Sequence[str], into: Floats) -> None:
        batch, tokens = self._skim_reader.read(texts)
        worded, (_, scores) = batch.lengths > 0, classifier.skim(batch)
        probabilities = classifier.parzen.probabilities(scores)
        rows = np.flatnonzero(worded & (margins(probabilities) < self.frozen.close_margin)).tolist()
        classifier.reconsider(probabilities, scores, rows, self._close_reader.read([tokens[n] for n in rows]))
        into[worded] = sharpen(probabilities[worded], self.frozen.power)
