"""The index's file and its tables. Any number of processes may read and fill it at once."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from altext.errors import AltextError

LAYOUT = 1
"""An index with another number is built again."""
LOCK_SECONDS = 60
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class DamagedIndex(AltextError):
    """It has been deleted, so the next attempt builds a new one."""


class Database:
    """Threads may share one: each use borrows a connection."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path, self._schema = path, schema
        self._idle: list[sqlite3.Connection] = []
        self._borrowed = threading.local()
        self.prepare()

    def prepare(self) -> None:
        """Make the file and its tables, if they are missing."""
        path = self.path
        try:
            # It holds the reviews, which are often private.
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite does not wait for a rival that is switching a new file to WAL.
            with FileLock(f"{path}.lock"), self.reading() as db:
                if db.execute("PRAGMA user_version").fetchone() != (LAYOUT,):
                    db.execute("PRAGMA journal_mode = WAL")
                    self.clear()
        except OSError as error:
            raise AltextError(f"Cannot keep the index in {path.parent}: {error.strerror}.") from None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        if held := getattr(self._borrowed, "db", None):
            yield held
            return
        try:
            db = self._borrowed.db = self._take()
            try:
                yield db
            finally:
                self._borrowed.db = None
                self._idle.append(db)
        except sqlite3.Error as error:
            raise self._explain(error) from None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which this thread's other uses of the index join."""
        with self.reading() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def clear(self) -> None:
        # Virtual tables go first, and take the tables behind them along.
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rootpage"
        with self.writing() as db:
            for (table,) in db.execute(tables).fetchall():
                db.execute(f'DROP TABLE IF EXISTS "{table}"')
            for statement in (*self._schema.split(";"), f"PRAGMA user_version = {LAYOUT}"):
                db.execute(statement)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            db = sqlite3.connect(self.path, LOCK_SECONDS, isolation_level=None, check_same_thread=False)
        # Digests scatter the writes, so both settings save rewriting the same pages.
        db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -64000; PRAGMA wal_autocheckpoint = 20000"
        )
        return db

    def _explain(self, error: sqlite3.Error) -> AltextError:
        if not getattr(error, "sqlite_errorname", "").startswith(DAMAGE):
            return AltextError(f"Cannot use the index {self.path}: {error}. It may be deleted.")
        self.close()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)
        return DamagedIndex(f"The index {self.path} was damaged ({error}), and will be built again.")
