"""The close reader: the transformer's vector for a whole review."""

import hashlib
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from altext.arrays import Floats, Ints, unit_rows
from altext.text.model import TextModel
from altext.text.tokens import clean

# Writers give their verdict at the start or the end, and the cost grows faster than the length.
HEAD_TOKENS = 96
TAIL_TOKENS = 160


class VectorCache(Protocol):
    """Any store of bytes, such as a dict. It may forget entries at any time."""

    def get(self, key: bytes, /) -> bytes | None: ...

    def __setitem__(self, key: bytes, value: bytes, /) -> None: ...


class CloseReader:
    def __init__(self, model: TextModel, cache: VectorCache | None) -> None:
        self._model = model
        self._cache = cache

    def read(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each review: (reviews, width)."""
        sequences = list(map(self._sequence, self._model.tokeniser.encode([clean(text) for text in texts])))
        keys = [_digest(np.array(sequence).tobytes()) for sequence in sequences]
        vectors = list(map(self._cached, keys))
        if missing := [row for row, vector in enumerate(vectors) if vector is None]:
            fresh = unit_rows(self._model.transformer.embed([sequences[row] for row in missing]))
            for row, vector in zip(missing, fresh.astype(np.float32), strict=True):
                vectors[row] = vector
                if self._cache is not None:
                    self._cache[keys[row]] = _digest(vector.tobytes()) + vector.tobytes()
        return np.array(vectors)

    def _cached(self, key: bytes) -> Floats | None:
        """A damaged entry counts as missing."""
        entry = None if self._cache is None else self._cache.get(key)
        return np.frombuffer(entry[16:], np.float32) if entry and entry[:16] == _digest(entry[16:]) else None

    def _sequence(self, ids: Ints) -> list[int]:
        sequence = [*self._model.opening, *ids.tolist(), self._model.tokeniser.end]
        if len(sequence) <= HEAD_TOKENS + TAIL_TOKENS:
            return sequence
        return sequence[:HEAD_TOKENS] + sequence[-TAIL_TOKENS:]


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()
