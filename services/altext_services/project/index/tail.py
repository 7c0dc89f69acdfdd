"""Copies new records from the log into the index."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any, Protocol

from altext_services.bus.contract import Bus, BusError, Reader, Record, Topic
from altext_services.project.index.index import Index
from altext_services.timer import Timer

READ_RECORDS = 10_000
RETENTION_CHECK_SECONDS = 600
Progress = Callable[[str, int, int], None]


class IndexTable(Protocol):
    def decode(self, records: Sequence[Record]) -> list[Any]:
        """Rows that have a `partition` and an `offset`."""

    def add(self, rows: Sequence[Any], /) -> None: ...

    def forget(self, before: Mapping[int, int]) -> None: ...


class Tail:
    def __init__(self, bus: Bus, index: Index) -> None:
        self._bus, self._index = bus, index
        self._tables: dict[Topic, IndexTable] = {
            Topic.REVIEWS: index.texts,
            Topic.PREDICTIONS: index.predictions,
        }
        self._readers: dict[Topic, Reader] = {}
        self._positions: dict[Topic, dict[int, int]] = {}
        self._retention_check = Timer(RETENTION_CHECK_SECONDS, expired=True)
        index.places.check(bus, Topic)
        with ExitStack() as opened:
            for topic in self._tables:
                start = self._positions[topic] = self._stored_positions(topic)
                self._readers[topic] = opened.enter_context(closing(bus.reader(topic, start)))
            self.close = opened.pop_all().close

    def follow(self, timeout: float = 0.0) -> bool:
        """Copy one read of each topic, and say whether there was anything. BusError asks for a new tail."""
        if self._retention_check.lap():
            for topic in self._readers:
                self._forget_dropped(topic)
        return sum(self._copy(topic, timeout) for topic in self._readers) > 0

    def ends(self) -> dict[Topic, dict[int, int]]:
        ends = {topic: self._bus.ends(topic) for topic in self._readers}
        if any(ends[topic].keys() != self._positions[topic].keys() for topic in ends):
            raise BusError("a topic has new partitions")
        return ends

    def progress(self) -> tuple[int, int]:
        """Offsets that have been passed, and that are known of."""
        done = sum(sum(positions.values()) for positions in self._positions.values())
        return done, done + sum(reader.lag() for reader in self._readers.values())

    def _stored_positions(self, topic: Topic) -> dict[int, int]:
        return dict.fromkeys(self._bus.ends(topic), 0) | self._index.places.positions(topic)

    def _copy(self, topic: Topic, timeout: float) -> int:
        reader, table, places = self._readers[topic], self._tables[topic], self._index.places
        records = reader.read(READ_RECORDS, timeout)
        earlier, reached = self._positions[topic], {n: reader.position(n) for n in self._positions[topic]}
        if reached == earlier:
            return 0
        rows = table.decode(records)
        with self._index.writing():
            # Another process may have copied some of them first.
            stored = dict.fromkeys(reached, 0) | places.positions(topic)
            if any(stored[number] < earlier[number] for number in earlier):
                raise BusError("the index has been started afresh")
            table.add([row for row in rows if row.offset >= stored[row.partition]])
            places.move(topic, reached)
            places.count(topic, records, reached)
            if records:
                places.mark(topic, records[-1])
        self._positions[topic] = reached
        return len(records)

    def _forget_dropped(self, topic: Topic) -> None:
        with closing(self._bus.reader(topic)) as reader:
            kept_from = {number: reader.position(number) for number in self._positions[topic]}
        name, basis = f"{topic} forgotten", repr(kept_from)
        if any(kept_from.values()) and self._index.places.summary(name, basis) is None:
            with self._index.writing():
                self._tables[topic].forget(kept_from)
                self._index.places.keep_summary(name, basis, b"")
