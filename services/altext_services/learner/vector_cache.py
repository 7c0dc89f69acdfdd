"""Transformer vectors on disk, so that a restart need not compute them again."""

import logging
import sqlite3
from pathlib import Path

log = logging.getLogger(__name__)

CAPACITY = 100_000


class DiskVectorCache:
    """Keeps the latest `capacity` vectors. It is disposable: if it fails, the learner goes on without it."""

    def __init__(self, path: Path, capacity: int = CAPACITY) -> None:
        self._path = path
        self._capacity = capacity
        self._db: sqlite3.Connection | None = None
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=1, isolation_level=None)
            self._db.executescript("""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS vectors (age INTEGER PRIMARY KEY, key BLOB UNIQUE, vector BLOB);
            """)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get(self, key: bytes) -> bytes | None:
        rows = self._execute("SELECT vector FROM vectors WHERE key = ?", key)
        return rows[0][0] if rows else None

    def __setitem__(self, key: bytes, value: bytes) -> None:
        self._execute("INSERT OR REPLACE INTO vectors (key, vector) VALUES (?, ?)", key, value)
        self._execute("DELETE FROM vectors WHERE age <= last_insert_rowid() - ?", self._capacity)

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _execute(self, statement: str, *values: object) -> list[tuple[bytes]]:
        try:
            return self._db.execute(statement, values).fetchall() if self._db else []
        except sqlite3.Error as error:
            self._give_up(error)
            return []

    def _give_up(self, error: Exception) -> None:
        log.warning("Going on without the vector cache %s: %s", self._path, error)
        self.close()
        # Its subclasses are about locks and full disks; this one means that the file is damaged.
        if type(error) is sqlite3.DatabaseError:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
