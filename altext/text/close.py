"""The close reader: the transformer's vector for a whole review."""

import hashlib
import time
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from altext.arrays import Floats, Ints, Mask, unit_rows
from altext.text.model import TextModel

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
        self.seconds = 0.0

    def read(self, tokens: Sequence[Ints]) -> Floats:
        """A unit vector for each review: (reviews, width)."""
        started = time.perf_counter()
        vectors = [self.cached(ids) for ids in tokens]
        missing = [row for row, vector in enumerate(vectors) if vector is None]
        if missing:
            sequences = [self._sequence(tokens[row]) for row in missing]
            fresh = unit_rows(self._model.transformer.embed(sequences)).astype(np.float32)
            for row, sequence, vector in zip(missing, sequences, fresh, strict=True):
                vectors[row] = vector
                if self._cache is not None:
                    value = vector.tobytes()
                    self._cache[_digest(np.array(sequence).tobytes())] = _digest(value) + value
        self.seconds += time.perf_counter() - started
        return np.array(vectors)

    def cached(self, ids: Ints) -> Floats | None:
        """The vector of a review that was read before. A damaged entry counts as missing."""
        if self._cache is None:
            return None
        entry = self._cache.get(_digest(np.array(self._sequence(ids)).tobytes())) or b""
        checksum, value = entry[:16], entry[16:]
        return np.frombuffer(value, np.float32) if checksum == _digest(value) else None

    def is_fragment(self, ids: Ints) -> Mask:
        return self._model.tokeniser.fragments[ids]

    def _sequence(self, ids: Ints) -> list[int]:
        sequence = [*self._model.opening, *ids.tolist(), self._model.tokeniser.end]
        if len(sequence) <= HEAD_TOKENS + TAIL_TOKENS:
            return sequence
        return sequence[:HEAD_TOKENS] + sequence[-TAIL_TOKENS:]


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()
