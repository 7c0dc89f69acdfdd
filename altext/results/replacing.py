"""Write a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from altext.errors import AltextError


def refuse_inputs(path: Path, inputs: Iterable[str | Path | None]) -> None:
    for each in filter(None, inputs):
        source = Path("/dev/stdin" if each == "-" else each)
        if path.is_file() and source.exists() and _holds(source, path):
            raise AltextError(f"The output cannot be {path}, which is an input. Name a new file.")


def _holds(source: Path, path: Path) -> bool:
    return path.samefile(source) or path.resolve().is_relative_to(source.resolve())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """An earlier file stays as it is until the new one is complete and on the disk."""
    try:
        if path == Path("/dev/stdout") or (path.exists() and not path.is_file()):
            # A pipe or a device cannot be replaced, and the shell may have been told to append.
            with path.open("ab") as file:
                yield file
            return
        target = path.resolve()
        partial = target.with_name(f".altext-{uuid.uuid4().hex[:8]}.partial")
        try:
            with partial.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise AltextError(f"Cannot write {path}: {error.strerror or error}.") from None
