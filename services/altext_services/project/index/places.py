"""How far the index has read, and whether the log is still the one that it read."""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import NamedTuple

from altext_services.bus.contract import Bus, Record, Topic
from altext_services.project.index.database import Database


class Count(NamedTuple):
    position: int = 0
    records: int = 0
    """How many came before that position, even if the log has since dropped them."""


class Places:
    SCHEMA = """
        CREATE TABLE places (topic TEXT, partition INTEGER, position INTEGER, PRIMARY KEY (topic, partition));
        CREATE TABLE counts (
            topic TEXT, partition INTEGER, position INTEGER, records INTEGER, PRIMARY KEY (topic, partition)
        );
        CREATE TABLE marks (topic TEXT PRIMARY KEY, partition INTEGER, offset INTEGER, digest INTEGER);
        CREATE TABLE summaries (name TEXT PRIMARY KEY, basis TEXT, value BLOB);
    """

    def __init__(self, index: Database) -> None:
        self._index = index

    def positions(self, topic: Topic) -> dict[int, int]:
        """The records before these offsets have been copied."""
        with self._index.reading() as db:
            return dict(db.execute("SELECT partition, position FROM places WHERE topic = ?", (topic,)))

    def move(self, topic: Topic, positions: Mapping[int, int]) -> None:
        with self._index.reading() as db:
            db.executemany(
                "INSERT INTO places VALUES (?, ?, ?) "
                "ON CONFLICT DO UPDATE SET position = max(position, excluded.position)",
                [(topic, *place) for place in positions.items()],
            )

    def counts(self, topic: Topic) -> dict[int, Count]:
        """Counting is far quicker than copying, so these may be ahead of the positions."""
        with self._index.reading() as db:
            rows = db.execute("SELECT partition, position, records FROM counts WHERE topic = ?", (topic,))
            return {partition: Count(*count) for partition, *count in rows}

    def adopt_counts(self, topic: Topic, counts: Mapping[int, Count]) -> None:
        """Take over those that are further on."""
        with self._index.reading() as db:
            db.executemany(
                "INSERT INTO counts VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET position = excluded.position, records = excluded.records "
                "WHERE excluded.position > position OR excluded.records > records",
                [(topic, partition, *count) for partition, count in counts.items()],
            )

    def count(self, topic: Topic, records: Iterable[Record], positions: Mapping[int, int]) -> None:
        """Add the records that nobody has counted. Their reader must have begun no later than the counts."""
        before = dict.fromkeys(positions, Count()) | self.counts(topic)
        totals = {partition: count.records for partition, count in before.items()}
        for record in records:
            totals[record.partition] += record.offset >= before[record.partition].position
        self.adopt_counts(topic, {n: Count(position, totals[n]) for n, position in positions.items()})

    def mark(self, topic: Topic, record: Record) -> None:
        """Remember a late record, by which to know the log again."""
        with self._index.reading() as db:
            mark = topic, record.partition, record.offset, _digest(record)
            db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", mark)

    def check(self, bus: Bus, topics: Iterable[Topic]) -> None:
        """Start afresh if one of these topics was made anew, or restored from a backup."""
        with self._index.reading() as db:
            rows = db.execute("SELECT topic, partition, offset, digest FROM marks")
            marks = {topic: mark for topic, *mark in rows}
        if not all(_still_holds(bus, topic, *marks[topic]) for topic in topics if topic in marks):
            self._index.clear()

    def summary(self, name: str, basis: str) -> bytes | None:
        """What was last worked out under this name, if it was from the same basis."""
        with self._index.reading() as db:
            row = db.execute("SELECT value FROM summaries WHERE name = ? AND basis = ?", (name, basis))
            return next((value for (value,) in row), None)

    def keep_summary(self, name: str, basis: str, value: bytes) -> None:
        with self._index.reading() as db:
            db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", (name, basis, value))


def _digest(record: Record) -> int:
    return zlib.crc32(record.value or b"", zlib.crc32(repr(record.time).encode()))


def _still_holds(bus: Bus, topic: Topic, partition: int, offset: int, digest: int) -> bool:
    if bus.ends(topic).get(partition, 0) <= offset:
        return False
    with closing(bus.reader(topic, {partition: offset})) as reader:
        if reader.position(partition) > offset:
            # Retention has removed it, which says nothing against the log.
            return True
        record = next(reader.read_to({partition: offset + 1}), None)
    return record is not None and _digest(record) == digest
