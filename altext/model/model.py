"""A model that predicts and learns no more."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import JsonValue

from altext.arrays import Floats
from altext.messages import checked_texts
from altext.model.classifier import Classifier, Opinions
from altext.model.storage.arrays import Arrays, from_arrays, to_arrays
from altext.model.storage.file import read_model, write_model
from altext.speed import on_one_thread
from altext.text.documents import LARGEST_BATCH
from altext.text.encoder import Encoder, TextEncoder
from altext.text.model import load_text_model


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str
    label: str | None
    """None while no class is known."""
    probabilities: dict[str, float]
    queried: bool = False
    """Whether the learner has asked for this text's label."""

    @property
    def confidence(self) -> float | None:
        return None if self.label is None else self.probabilities[self.label]


class PredictionList(list[Prediction]):
    @classmethod
    def of(
        cls, texts: Sequence[str], classes: Sequence[str], probabilities: Floats, queried: Iterable[int] = ()
    ) -> Self:
        asked = set(queried)
        rows = zip(texts, likeliest(classes, probabilities), probabilities.tolist(), strict=True)
        return cls(
            Prediction(text, label, dict(zip(classes, row, strict=True)), number in asked)
            for number, (text, label, row) in enumerate(rows)
        )

    @property
    def labels(self) -> list[str | None]:
        return [each.label for each in self]


@dataclass(frozen=True)
class Model:
    """What `altext export model` writes. Rounding apart, no text's prediction depends on another text."""

    encoder: Encoder
    classifier: Classifier

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes

    @property
    def labels(self) -> int:
        """How many it rests on."""
        return self.classifier.labels

    def predict(self, texts: Iterable[str]) -> PredictionList:
        checked = checked_texts(texts)
        return PredictionList.of(checked, self.classes, self.probabilities(checked))

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """(texts, classes)"""
        parts = (texts[start : start + LARGEST_BATCH] for start in range(0, len(texts), LARGEST_BATCH))
        none = np.zeros((0, len(self.classes)), np.float32)
        return np.vstack([none, *(self.opinions(part).calibrated() for part in parts)])

    @on_one_thread
    def opinions(self, batch: Sequence[str]) -> Opinions:
        opinions = Opinions(self.classifier, self.encoder.skim(batch))
        rows = opinions.in_doubt()
        opinions.reconsider(rows, self.encoder.read_closely([batch[row] for row in rows]))
        return opinions

    def skimming(self) -> "Model":
        """The same model, without its close reader."""
        return Model(self.encoder, replace(self.classifier, close=None))

    def save(self, path: str | PathLike[str], *, learner: JsonValue = None) -> None:
        write_model(Path(path), self.encoder, self.classifier, learner)

    @classmethod
    def load(cls, path: str | PathLike[str], *, model: str | None = None, threads: int = 1) -> Self:
        """`model` says where the text model is now, if it has moved."""
        stored = read_model(Path(path), model, threads)
        return cls(stored.encoder, stored.classifier)

    def __reduce__(self) -> tuple[Any, ...]:
        # scikit-learn copies fitted estimators between processes, and a loaded transformer cannot travel.
        return _rebuilt, (self.encoder.name, to_arrays(self.classifier, self.encoder.axes))


def _rebuilt(text_model: str, arrays: Arrays) -> Model:
    encoder = TextEncoder(load_text_model(text_model))
    return Model(encoder, from_arrays(arrays, encoder.axes))


def likeliest(classes: Sequence[str], probabilities: Floats) -> list[str | None]:
    if not classes:
        return [None] * len(probabilities)
    return [classes[number] for number in probabilities.argmax(axis=1).tolist()]


def by_class(classes: Sequence[str], probabilities: Floats) -> list[dict[str, float]]:
    """As messages carry them."""
    return [dict(zip(classes, row, strict=True)) for row in probabilities.astype(float).round(6).tolist()]
