"""What a run works on: one seed's split of the data, and its texts as each representation sees them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from altext.arrays import Floats, Ints, unit_rows
from altext.study.cleaning import Step, cleaner
from altext.study.components import make_vectoriser, reading_settings
from altext.study.data import Dataset, Split, divide
from altext.study.setup import OURS, Division, Representation
from altext.text.close import VectorCache
from altext.text.documents import LARGEST_BATCH
from altext.text.encoder import TextEncoder
from altext.text.model import TextModel, load_text_model

OpenCache = Callable[[TextModel], VectorCache]


class SplitFeatures(NamedTuple):
    """A row for each text of the split, dense or sparse."""

    train: Any
    test: Any


@dataclass(frozen=True)
class Trial:
    data: Dataset
    division: Division
    seed: int
    open_cache: OpenCache | None = field(default=None, compare=False)

    @cached_property
    def split(self) -> Split:
        return divide(self.data, self.division, self.seed)

    def numbers(self, labels: Iterable[str | None]) -> Ints:
        """Class numbers, and -1 for no label."""
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(self.data.classes)}
        return np.array([numbers.get(label, -1) for label in labels], int)

    def text_model(self, name: str) -> tuple[TextModel, VectorCache]:
        model = load_text_model(name)
        return model, (self.open_cache or _in_memory)(model)

    def features(self, representation: Representation) -> SplitFeatures:
        # Its settings may hold lists, which cannot be hashed.
        return _features(self, representation.model_dump_json())


@lru_cache(maxsize=2)
def _in_memory(model: TextModel) -> dict[bytes, bytes]:
    return {}


@lru_cache(maxsize=2)
def _features(trial: Trial, spelled: str) -> SplitFeatures:
    """A vectoriser is fitted on the training texts alone, and sees no label."""
    representation = Representation.model_validate_json(spelled)
    texts = _cleaned(trial.data, representation.cleaning, representation.language)
    train, test = ([texts[row] for row in rows.tolist()] for rows in trial.split)
    if representation.use == OURS:
        vectors = _our_vectors(trial, representation, train + test)
        # They all point nearly the same way, which a regularised classifier would spend its labels on.
        vectors = unit_rows(vectors - vectors[: len(train)].mean(axis=0))
        return SplitFeatures(vectors[: len(train)], vectors[len(train) :])
    vectoriser = make_vectoriser(representation, trial.seed)
    fit_transform = getattr(vectoriser, "fit_transform", None)
    if not fit_transform:
        vectoriser.fit(train)
    parts = (fit_transform or vectoriser.transform)(train), vectoriser.transform(test)
    return SplitFeatures(*map(_as_matrix, parts))


def _as_matrix(rows: Any) -> Any:
    return sparse.csr_matrix(rows, dtype=float) if sparse.issparse(rows) else np.asarray(rows, float)


@lru_cache(maxsize=2)
def _cleaned(data: Dataset, steps: tuple[Step, ...], language: str) -> list[str]:
    return list(map(cleaner(steps, language), data.texts))


def _our_vectors(trial: Trial, representation: Representation, texts: list[str]) -> Floats:
    """For another classifier: the transformer's vector of each text, or the skim reader's."""
    settings = reading_settings(representation)
    encoder = TextEncoder(*trial.text_model(settings.model))
    read = encoder.read_closely if settings.reader == "close" else lambda part: encoder.skim(part).embeddings
    return np.vstack(
        [read(texts[start : start + LARGEST_BATCH]) for start in range(0, len(texts), LARGEST_BATCH)]
    )
