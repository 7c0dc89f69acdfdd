"""From texts to vectors. A model knows its text model through `Encoder` alone."""

import time
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from altext.arrays import Floats
from altext.text.close import CloseReader, VectorCache
from altext.text.model import TextModel
from altext.text.skim import Skimmed, SkimReader
from altext.text.tokens import clean


class Encoder(Protocol):
    """What it makes of a text depends on that text alone: not on its batch, nor on any cache."""

    name: str
    """By which `load_text_model` finds it again."""
    digest: str
    """Of its files. Unlike the name, this says whether it is the same model."""
    features: int
    """Every gram is a number below this."""
    axes: Floats
    """The axes of `Skimmed.embeddings`, which each machine chooses, in coordinates that all share."""

    def skim(self, texts: Sequence[str]) -> Skimmed: ...

    def read_closely(self, texts: Sequence[str]) -> Floats:
        """(texts, width), at unit length."""

    def fragment_share(self, texts: Sequence[str]) -> float:
        """Of the tokens, those that are unknown or continue a word. It is high in a foreign language."""


class TextEncoder:
    """Both readers of a pretrained text model."""

    def __init__(self, model: TextModel, cache: VectorCache | None = None) -> None:
        self._tokeniser = model.tokeniser
        self._skim_reader, self._close_reader = SkimReader(model), CloseReader(model, cache)
        self.name, self.digest, self.axes = model.name, model.digest, model.axes
        self.features = self._skim_reader.features
        self.close_seconds = 0.0
        """Time spent in reading closely so far."""

    def skim(self, texts: Sequence[str]) -> Skimmed:
        return self._skim_reader.read(texts)

    def read_closely(self, texts: Sequence[str]) -> Floats:
        started = time.perf_counter()
        vectors = self._close_reader.read(texts)
        self.close_seconds += time.perf_counter() - started
        return vectors

    def fragment_share(self, texts: Sequence[str]) -> float:
        tokens = np.concatenate(self._tokeniser.encode([clean(text) for text in ["", *texts]]))
        return float(self._tokeniser.fragments[tokens].sum() / max(len(tokens), 1))
