"""Keeps a label book up to date with the `queries` and `labels` topics."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack

from altext.labelbook import LabelBook
from altext.messages import BadRecord, Label, Query, Reject
from altext_services.bus.contract import Bus, Record, Topic
from altext_services.reading import reject

MOST_UNMATCHED = 10_000
"""How many labels may wait for a query."""


class LabelFeed:
    def __init__(
        self, bus: Bus, classes: Collection[str], rejecting_from: Mapping[str, int] | None = None
    ) -> None:
        """Bad records are passed over, unless `rejecting_from` gives the offsets from which to keep them."""
        self._bus = bus
        self.book = LabelBook(classes)
        self.bad_records: deque[tuple[Topic, Reject]] = deque()
        self._rejecting_from = rejecting_from
        self._unmatched: list[str] = []
        self._has_every_query = False
        self.misanswered: set[str] = set()
        """Queries that got a label which the book refused. They stay pending."""
        self._readers = {}
        with ExitStack() as opened:
            for topic in (Topic.QUERIES, Topic.LABELS):
                self._readers[topic] = bus.reader(topic)
                opened.callback(self._readers[topic].close)
            self.close = opened.pop_all().close

    def catch_up(self) -> None:
        """Take everything that has been committed by now."""
        for topic in self._readers:
            self._catch_up(topic)

    def follow(self, timeout: float = 0.0) -> bool:
        """Take what has arrived, waiting at most `timeout` for a label. Say whether anything had."""
        return self.follow_queries(0.0) | self.follow_labels(timeout)

    def follow_queries(self, timeout: float) -> bool:
        return self._follow(Topic.QUERIES, timeout)

    def follow_labels(self, timeout: float) -> bool:
        """The same at half the cost, for a reader that awaits answers to queries that it knows."""
        return self._follow(Topic.LABELS, timeout)

    def forget_bad_records(self, before: Mapping[str, int]) -> None:
        """Once their rejects are committed."""
        bad = self.bad_records
        while bad and bad[0][1].offset < before.get(bad[0][0], 0):
            bad.popleft()

    def _catch_up(self, topic: Topic) -> None:
        reader, ends = self._readers[topic], self._bus.ends(topic)
        # Read by read: all that `_take` is given must have been written before it starts.
        for records in reader.reads_to(ends):
            self._take(topic, records)

    def _follow(self, topic: Topic, timeout: float) -> bool:
        records = self._readers[topic].read(timeout=timeout)
        self._take(topic, records)
        return bool(records)

    def _take(self, topic: Topic, records: Iterable[Record]) -> None:
        self._has_every_query = False
        for record in records:
            try:
                if topic is Topic.QUERIES:
                    self.book.add_query(Query.decode(record.value))
                else:
                    self._add_label(Label.decode(record.value))
            except BadRecord as error:
                if self._rejecting_from is not None and record.offset >= self._rejecting_from.get(topic, 0):
                    self.bad_records.append((topic, reject(self._bus, topic, record, error)))

    def _add_label(self, word: Label) -> None:
        if word.id and not word.text and not self._knows(word.id):
            self._make_room_to_wait(word.id)
        try:
            self.book.add_label(word)
        except BadRecord:
            if word.id and word.id in self.book.pending:
                self.misanswered.add(word.id)
            raise

    def _knows(self, text_id: str) -> bool:
        return text_id in self.book.queries.standing or text_id in self.book.labels

    def _make_room_to_wait(self, text_id: str) -> None:
        # A real answer is written after its query, so it is never the one refused.
        if len(self._unmatched) >= MOST_UNMATCHED and not self._has_every_query:
            self._catch_up(Topic.QUERIES)
            self._unmatched = [each for each in self._unmatched if not self._knows(each)]
            self._has_every_query = True
        if len(self._unmatched) < MOST_UNMATCHED:
            self._unmatched.append(text_id)
        elif not self._knows(text_id):
            raise BadRecord(f"no query has this id, and {MOST_UNMATCHED:,} labels already wait for theirs")
