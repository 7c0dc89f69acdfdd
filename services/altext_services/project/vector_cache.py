"""Transformer vectors on disk, so that a restart need not compute them again."""

import logging
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path

from altext_services.timer import Timer

log = logging.getLogger(__name__)

CAPACITY = 100_000
REST_SECONDS = 60
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class DiskVectorCache:
    """Keeps the latest `capacity` vectors. It is disposable: while it fails, the learner does without."""

    def __init__(self, path: Path, capacity: int = CAPACITY) -> None:
        self._path = path
        self._capacity = capacity
        self._db: sqlite3.Connection | None = None
        self._lock = threading.RLock()
        self._rest = Timer(REST_SECONDS, expired=True)

    def get(self, key: bytes) -> bytes | None:
        rows = self._execute("SELECT CAST(vector AS BLOB) FROM vectors WHERE key = ?", key)
        return rows[0][0] if rows else None

    def __setitem__(self, key: bytes, value: bytes) -> None:
        self._execute("INSERT OR REPLACE INTO vectors (key, vector) VALUES (?, ?)", key, value)
        self._execute("DELETE FROM vectors WHERE age <= last_insert_rowid() - ?", self._capacity)

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _execute(self, statement: str, *values: object) -> list[tuple[bytes]]:
        with self._lock:
            try:
                if not self._db and self._rest.expired:
                    self._open()
                return self._db.execute(statement, values).fetchall() if self._db else []
            except (OSError, sqlite3.Error) as error:
                self._set_aside(error)
                return []

    def _open(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._db = sqlite3.connect(self._path, timeout=1, isolation_level=None, check_same_thread=False)
        self._db.executescript("""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS vectors (age INTEGER PRIMARY KEY, key BLOB UNIQUE, vector BLOB);
        """)

    def _set_aside(self, error: Exception) -> None:
        self.close()
        if getattr(error, "sqlite_errorname", "").startswith(DAMAGE):
            with suppress(OSError):
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
                log.warning("Replacing the damaged vector cache %s: %s", self._path, error)
                return
        # A full disk or a replica's lock may pass.
        log.warning("Going without the vector cache %s for %d seconds: %s", self._path, REST_SECONDS, error)
        self._rest.reset()
