"""A model that predicts and learns no more."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import JsonValue

from altext.api.inputs import checked_texts
from altext.arrays import Floats, unit_rows
from altext.errors import AltextError
from altext.results.model_file import Arrays, Header, damaged, read_model, write_model
from altext.stream.predictor import Predictor
from altext.text.model import TextModel, load_text_model
from altext.text.skim import SkimReader
from altext.text.transformer import Transformer

PROBE = "The soup was cold, but 2 kind waiters made up for it."
# One model, prepared on two kinds of processor, differs by rounding alone.
SAME_READING = 0.99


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


class _OneAtATime(Transformer):
    """In 8-bit arithmetic, a text's vector shifts a little with the texts that share its batch."""

    def _forward(self, batch: list[list[int]]) -> Floats:
        return np.vstack([Transformer._forward(self, [sequence]) for sequence in batch])


class _Repeatable(TextModel):
    @cached_property
    def transformer(self) -> Transformer:
        return _OneAtATime(self.folder / "encoder", self.threads)


@lru_cache(maxsize=2)
def _shared(folder: Path, threads: int) -> TextModel:
    return _Repeatable(folder, threads)


def shared_text_model(name: str, threads: int = 1) -> TextModel:
    """Many models, such as the folds of a cross-validation, load one transformer between them."""
    return _shared(load_text_model(name).folder, threads)


def lasting_name(text_model: str) -> str:
    """A folder must still be found from another working directory."""
    return str(Path(text_model).resolve()) if Path(text_model).is_dir() else text_model


class Model:
    """What `altext export model` writes. Rounding apart, no text's prediction depends on another text."""

    def __init__(self, arrays: Arrays, text_model: str, threads: int = 1) -> None:
        self._name = lasting_name(text_model)
        self._text_model = shared_text_model(text_model, threads)
        self._predictor = Predictor.from_arrays(self._text_model, arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        # scikit-learn copies fitted estimators between processes, and a loaded transformer cannot travel.
        return type(self), (self._predictor.arrays(), self._name)

    @property
    def classes(self) -> tuple[str, ...]:
        return self._predictor.classes

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        checked = checked_texts(texts)
        return predictions(checked, self.classes, *self._predictor.predict(checked))

    def save(self, path: str | PathLike[str], *, learner: JsonValue = None) -> None:
        header = Header(text_model=self._name, probe=self._probe().tolist(), learner=learner)
        write_model(Path(path), header, self._predictor.arrays())

    @classmethod
    def load(cls, path: str | PathLike[str], *, model: str | None = None, threads: int = 1) -> Self:
        """`model` says where the text model is now, if it has moved."""
        return cls.from_file(Path(path), *read_model(Path(path)), model=model, threads=threads)

    @classmethod
    def from_file(
        cls, path: Path, header: Header, arrays: Arrays, *, model: str | None, threads: int
    ) -> Self:
        name = model or header.text_model
        try:
            loaded = cls(arrays, name, threads)
        except (KeyError, ValueError, TypeError):
            raise damaged(path) from None
        probe = loaded._probe()
        if len(probe) != len(header.probe) or probe @ header.probe < SAME_READING:
            raise AltextError(
                f"{path} was made with another text model than {name!r} is now. "
                f"Pass --model with the one that was then {header.text_model!r}."
            )
        return loaded

    def _probe(self) -> Floats:
        vector: Floats = unit_rows(SkimReader(self._text_model).read([PROBE])[0].meanings)[0]
        return vector


def predictions(
    texts: Sequence[str],
    classes: Sequence[str],
    labels: Sequence[str | None],
    probabilities: Floats,
    queried: Iterable[int] = (),
) -> list[Prediction]:
    asked = set(queried)
    rows = zip(texts, labels, probabilities.tolist(), strict=True)
    return [
        Prediction(text, label, dict(zip(classes, odds, strict=True)), number in asked)
        for number, (text, label, odds) in enumerate(rows)
    ]
