"""The records on `predictions`, by review id and in log order, and how fast they came."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from altext.messages import BadRecord, PredictionRecord
from altext_services.bus.contract import Record
from altext_services.project.index.database import Database

TICK_SECONDS = 10


class Made(NamedTuple):
    time: float
    partition: int
    offset: int
    id: str
    label: str | None
    value: bytes


class PredictionTable:
    SCHEMA = """
        CREATE TABLE predictions (
            time REAL, partition INTEGER, offset INTEGER, id TEXT, label TEXT, value BLOB,
            UNIQUE (partition, offset)
        );
        CREATE INDEX predictions_by_id ON predictions (id);
        CREATE TABLE ticks (tick INTEGER PRIMARY KEY, predictions INTEGER);
    """

    def __init__(self, index: Database) -> None:
        self._index = index

    @staticmethod
    def decode(records: Sequence[Record]) -> list[Made]:
        made = []
        for partition, offset, time, value, _ in records:
            with suppress(BadRecord):
                prediction = PredictionRecord.decode(value)
                made.append(Made(time, partition, offset, prediction.id, prediction.label, value or b""))
        return made

    def add(self, made: Sequence[Made]) -> None:
        with self._index.reading() as db:
            db.executemany("INSERT INTO predictions VALUES (?, ?, ?, ?, ?, ?)", made)
            db.executemany(
                "INSERT INTO ticks VALUES (?, ?) "
                "ON CONFLICT DO UPDATE SET predictions = predictions + excluded.predictions",
                Counter(int(each.time // TICK_SECONDS) for each in made).items(),
            )

    def forget(self, before: Mapping[int, int]) -> None:
        with self._index.reading() as db:
            db.executemany("DELETE FROM predictions WHERE partition = ? AND offset < ?", before.items())

    def of(self, review: str) -> PredictionRecord | None:
        """The latest, if the id repeats."""
        found = self._select("WHERE id = ? ORDER BY rowid DESC LIMIT 1", review)
        return PredictionRecord.decode(found[0].value) if found else None

    def following(self, positions: Mapping[int, int], limit: int) -> list[Made]:
        """From these offsets on: in order within each partition, and by time between them."""
        clauses = "WHERE partition = ? AND offset >= ? ORDER BY offset LIMIT ?"
        parts: Iterable[list[Made]] = [self._select(clauses, *place, limit) for place in positions.items()]
        return list(islice(heapq.merge(*parts), limit))

    def recent_labels(self, count: int) -> Counter[str]:
        with self._index.reading() as db:
            rows = db.execute("SELECT label FROM predictions ORDER BY rowid DESC LIMIT ?", (count,))
            return Counter(label for (label,) in rows if label is not None)

    def by_tick(self, first: int) -> dict[int, int]:
        with self._index.reading() as db:
            return dict(db.execute("SELECT tick, predictions FROM ticks WHERE tick >= ?", (first,)))

    def _select(self, clauses: str, *values: object) -> list[Made]:
        with self._index.reading() as db:
            return list(map(Made._make, db.execute(f"SELECT * FROM predictions {clauses}", values)))
