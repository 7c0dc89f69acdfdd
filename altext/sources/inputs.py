"""Where the bytes come from: a file, perhaps gzipped, or a pipe."""

import gzip
import hashlib
import io
import os
import select
import tempfile
import time
import uuid
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from altext.errors import AltextError

HEAD_BYTES = 2**20
LONGEST_LINE = 2**22
GZIP = b"\x1f\x8b"
# A followed pipe's columns are chosen from what comes within this long of its first line.
HEAD_SECONDS = 1.0


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


class Input:
    """A file that can be read any number of times."""

    def __init__(self, name: str, encoding: str) -> None:
        self.name = name
        self._encoding = encoding
        self._gzipped = False
        with self.errors():
            self.digest = self._identify()
            self.head = self._first_bytes()
            if self.head.startswith(GZIP):
                self._gzipped = True
                with self.binary() as file:
                    self.head = file.read(HEAD_BYTES)

    def _identify(self) -> str:
        return digest_of(Path(self.name))

    def _first_bytes(self) -> bytes:
        with self._open() as file:
            return file.read(HEAD_BYTES)

    def _open(self) -> IO[bytes]:
        return Path(self.name).open("rb")

    @property
    def can_look_ahead(self) -> bool:
        return True

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise self.not_text() from None
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise AltextError(f"Cannot read {self.name}: {reason}.") from None

    def not_text(self) -> AltextError:
        return not_text(self.name, self._encoding)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self.errors(), self._open() as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if self._gzipped else file

    @contextmanager
    def text(self, *, head: bool = False) -> Iterator[IO[str]]:
        """With `head`, only the start, which is at hand and may end in mid-character."""
        with self.errors(), io.BytesIO(self.head) if head else self.binary() as file:
            yield io.TextIOWrapper(file, self._encoding, "replace" if head else "strict", newline="")

    def lines(self, *, head: bool = False) -> Iterator[str]:
        with self.text(head=head) as file:
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise AltextError(f"{self.name} has a line of more than {LONGEST_LINE:,} characters.")
                yield line[1:] if line[0] == "\ufeff" else line


def not_text(name: str, encoding: str) -> AltextError:
    return AltextError(
        f"{name} is not {encoding} text. Give its encoding with --encoding: cp1252 for most files that "
        "Windows saved, or utf-16 for 'Unicode text'."
    )


class Pipe(Input):
    """Bytes that come once. They are kept in a temporary file until `stop_keeping` is called."""

    def __init__(self, name: str, descriptor: int, encoding: str, *, follow: bool) -> None:
        self._descriptor, self._follow = descriptor, follow
        self._kept = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._kept.close)
        self._keeping, self._ended = True, False
        super().__init__(name, encoding)

    def _identify(self) -> str:
        return uuid.uuid4().hex[:16]

    def _first_bytes(self) -> bytes:
        head, deadline = b"", None
        while len(head) < HEAD_BYTES and (more := self.read_at(len(head))):
            head += more
            if self._follow and b"\n" in head.lstrip():
                deadline = deadline or time.monotonic() + HEAD_SECONDS
                left = deadline - time.monotonic()
                if left <= 0 or not select.select([self._descriptor], [], [], left)[0]:
                    break
        return head

    def _open(self) -> IO[bytes]:
        return io.BufferedReader(_PipeReader(self))

    @property
    def can_look_ahead(self) -> bool:
        return self._ended

    def stop_keeping(self) -> None:
        """An endless stream would fill the disk. After this, it can be read only once more."""
        self._keeping = False

    def read_at(self, position: int, most: int = 2**16) -> bytes:
        if (kept := os.pread(self._kept.fileno(), most, position)) or self._ended:
            return kept
        arrived = os.read(self._descriptor, most)
        self._ended = not arrived
        if self._keeping:
            self._kept.write(arrived)
        return arrived

    def size(self) -> int:
        """Waits for the end, for formats that keep their index there."""
        while self.read_at(self._kept.tell()):
            pass
        return self._kept.tell()


class _PipeReader(io.RawIOBase):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = self._pipe.size() if whence == os.SEEK_END else self._position * (whence == os.SEEK_CUR)
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
