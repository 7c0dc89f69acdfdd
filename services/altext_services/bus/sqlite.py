"""The embedded bus: one SQLite file, shared by the processes of one machine."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from altext.errors import AltextError
from altext_services.bus.contract import (
    DEFAULT_PARTITIONS,
    READ_BYTES,
    Bus,
    BusError,
    Fenced,
    Reader,
    Record,
    Topic,
    Transaction,
)

FORMAT = 1
POLL_SECONDS = 0.005
FETCH_ROWS = 1000
LOCK_SECONDS = 10
SCHEMA = f"""
BEGIN;
CREATE TABLE partitions (
    id INTEGER PRIMARY KEY,
    topic TEXT NOT NULL,
    number INTEGER NOT NULL,
    next_offset INTEGER NOT NULL DEFAULT 0,
    UNIQUE (topic, number)
);
CREATE TABLE records (
    partition INTEGER NOT NULL REFERENCES partitions,
    offset INTEGER NOT NULL,
    time REAL NOT NULL,
    value BLOB,
    PRIMARY KEY (partition, offset)
);
CREATE TABLE writers (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    epoch INTEGER NOT NULL,
    checkpoint BLOB,
    PRIMARY KEY (project, name)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class SqliteBus(Bus):
    def __init__(self, folder: Path, project: str, *, create: bool) -> None:
        super().__init__(project)
        self._path = folder / "log.sqlite"
        self._membership: _SoleMembership | None = None
        try:
            if not (create or self._path.exists()):
                raise AltextError(f"There is no project in {folder}. Check --bus.")
            # Reviews are often private, so a new folder is for its owner alone.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite does not wait for a rival that is switching a new file to WAL.
            with self._errors(), FileLock(folder / "log.lock", timeout=LOCK_SECONDS):
                self._db = sqlite3.connect(self._path, timeout=LOCK_SECONDS, isolation_level=None)
                self._prepare()
        except OSError as error:
            raise AltextError(f"Cannot use {folder} as the bus folder: {error.strerror}.") from None

    def _prepare(self) -> None:
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise AltextError(f"{self._path} has format {found}, and this altext reads {FORMAT}. Upgrade it.")
        if not found:
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.executescript(SCHEMA)
        # An acknowledged label must outlive a power cut.
        self._db.execute("PRAGMA synchronous = FULL")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, Timeout) as error:
            kind = getattr(error, "sqlite_errorname", "")
            if isinstance(error, Timeout) or kind.startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL")):
                raise BusError(f"another process keeps {self._path} locked") from None
            if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise AltextError(
                    f"Cannot write {self._path} ({error}): its disk is full or failing. "
                    "All that was committed is safe. Make room, then start again."
                ) from None
            raise AltextError(f"Cannot use {self._path}: {error}.") from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def exists(self) -> bool:
        return bool(self.ends(Topic.REVIEWS))

    def create_topics(self) -> None:
        with self._writing():
            self._db.executemany(
                "INSERT OR IGNORE INTO partitions (topic, number) VALUES (?, ?)",
                [(self.full_name(topic), n) for topic in Topic for n in range(DEFAULT_PARTITIONS[topic])],
            )

    def ends(self, topic: Topic) -> dict[int, int]:
        query = "SELECT number, next_offset FROM partitions WHERE topic = ? ORDER BY number"
        with self._errors():
            return dict(self._db.execute(query, (self.full_name(topic),)))

    def fetch(self, topic: Topic, partition: int, offset: int) -> list[Record]:
        query = """
            SELECT number, offset, time, value FROM partitions JOIN records ON partition = id
            WHERE topic = ? AND number = ? AND offset >= ? ORDER BY offset LIMIT ?"""
        records, size = [], 0
        with self._errors(), closing(self._db.cursor()) as cursor:
            for row in cursor.execute(query, (self.full_name(topic), partition, offset, FETCH_ROWS)):
                records.append(record := Record(*row))
                if (size := size + len(record.value or b"")) > READ_BYTES:
                    break
        return records

    def _reader(self, topic: Topic, start: Mapping[int, int]) -> Reader:
        return _Reader(self, topic, start)

    def writer(self, name: str) -> "_Writer":
        claim = """
            INSERT INTO writers (project, name, epoch) VALUES (?, ?, 1)
            ON CONFLICT (project, name) DO UPDATE SET epoch = epoch + 1"""
        with self._writing():
            self._db.execute(claim, (self.project, name))
            return _Writer(name, self.epoch(name))

    def epoch(self, name: str) -> int:
        query = "SELECT epoch FROM writers WHERE project = ? AND name = ?"
        with self._errors():
            return int(self._db.execute(query, (self.project, name)).fetchone()[0])

    def commit(self, *transactions: Transaction) -> None:
        with self._writing():
            values: dict[tuple[Topic, int], list[bytes]] = {}
            for writer, records, checkpoint in transactions:
                if writer != _Writer(writer.name, self.epoch(writer.name)):
                    raise Fenced(f"a newer process now writes as {writer.name}")
                self._db.execute(
                    "UPDATE writers SET checkpoint = ? WHERE project = ? AND name = ?",
                    (checkpoint, self.project, writer.name),
                )
                for topic, partition, value in records:
                    values.setdefault((topic, partition), []).append(value)
            for (topic, partition), batch in values.items():
                self._append(topic, partition, batch)

    def _append(self, topic: Topic, partition: int, values: list[bytes]) -> None:
        query = "SELECT id, next_offset FROM partitions WHERE topic = ? AND number = ?"
        key, first = self._db.execute(query, (self.full_name(topic), partition)).fetchone()
        now = time.time()
        self._db.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?)",
            [(key, offset, now, value) for offset, value in enumerate(values, first)],
        )
        self._db.execute("UPDATE partitions SET next_offset = ? WHERE id = ?", (first + len(values), key))

    def checkpoints(self, *, wait: bool = True) -> dict[str, bytes]:
        query = "SELECT name, checkpoint FROM writers WHERE project = ? AND checkpoint IS NOT NULL"
        with self._errors():
            return dict(self._db.execute(query, (self.project,)))

    def join(self) -> "_SoleMembership":
        # Joining again after an error must not take the project back from a newer learner.
        self._membership = self._membership or _SoleMembership(self)
        return self._membership

    def close(self) -> None:
        self._db.close()


@dataclass
class _Writer:
    name: str
    epoch: int

    def close(self) -> None:
        pass


class _SoleMembership:
    """The newest learner owns every partition."""

    def __init__(self, bus: SqliteBus) -> None:
        self._bus = bus
        self._claim = bus.writer("learners")
        self._partitions = frozenset(bus.ends(Topic.REVIEWS))

    def assigned(self) -> frozenset[int]:
        if self._bus.epoch(self._claim.name) != self._claim.epoch:
            raise AltextError("A newer learner has taken over this project. To run several, use Kafka.")
        return self._partitions

    def close(self) -> None:
        pass


class _Reader(Reader):
    def __init__(self, bus: SqliteBus, topic: Topic, start: Mapping[int, int]) -> None:
        super().__init__(sorted(start))
        self._bus = bus
        self._topic = topic
        self._next = dict(start)
        self._ends = bus.ends(topic)

    def _fetch(self, partitions: list[int], timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while True:
            self._ends = self._bus.ends(self._topic)
            behind = [partition for partition in partitions if self._next[partition] < self._ends[partition]]
            if behind or time.monotonic() >= deadline:
                break
            time.sleep(POLL_SECONDS)
        for partition in behind:
            records = self._bus.fetch(self._topic, partition, self._next[partition])
            self._fetched[partition].extend(records)
            self._next[partition] = records[-1].offset + 1

    def _fetch_position(self, partition: int) -> int:
        return self._next[partition]

    def _known_end(self, partition: int) -> int:
        return self._ends[partition]

    def close(self) -> None:
        pass
