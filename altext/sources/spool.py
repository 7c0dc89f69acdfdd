"""A list that lives in a temporary file, so that its size does not matter."""

import os
import random
import tempfile
import weakref
from array import array
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json, to_json

from altext.errors import AltextError

SIZE_BYTES = 4


def encoded(value: Any) -> bytes:
    """JSON that any program can read: dates become text, and NaN becomes null."""
    return to_json(value, inf_nan_mode="null", bytes_mode="base64", serialize_unknown=True)


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = array("q")
        self._end = 0

    def __len__(self) -> int:
        return len(self._starts)

    def append(self, value: Any) -> None:
        data = encoded(value)
        self._starts.append(self._end)
        try:
            self._end += self._file.write(len(data).to_bytes(SIZE_BYTES) + data)
            self._file.flush()
        except OSError as error:
            raise AltextError(
                f"Cannot write to {tempfile.gettempdir()}: {error.strerror}. Set TMPDIR."
            ) from None

    def shuffle(self, seed: int) -> None:
        random.Random(seed).shuffle(self._starts)

    def __iter__(self) -> Iterator[Any]:
        file = self._file.fileno()
        for start in self._starts:
            size = int.from_bytes(os.pread(file, SIZE_BYTES, start))
            yield from_json(os.pread(file, size, start + SIZE_BYTES))
