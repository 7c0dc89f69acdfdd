"""Keeps a label book up to date with the `queries` and `labels` topics."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack

from altext.labelbook import LabelBook
from altext.messages import BadRecord, Label, Query, Reject
from altext_services.bus.contract import Bus, Record, Topic
from altext_services.reading import reject


class LabelFeed:
    def __init__(self, bus: Bus, classes: Collection[str]) -> None:
        self._bus = bus
        self.book = LabelBook(classes)
        self.bad_records: list[tuple[Topic, Reject]] = []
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
        for topic, reader in self._readers.items():
            self._take(topic, reader.read_to(self._bus.ends(topic)))

    def follow(self, timeout: float = 0.0) -> bool:
        """Take what has arrived, waiting at most `timeout` for a label. Say whether anything had."""
        return self.follow_queries(0.0) | self.follow_labels(timeout)

    def follow_queries(self, timeout: float) -> bool:
        return self._follow(Topic.QUERIES, timeout)

    def follow_labels(self, timeout: float) -> bool:
        """The same at half the cost, for a reader that awaits answers to queries that it knows."""
        return self._follow(Topic.LABELS, timeout)

    def _follow(self, topic: Topic, timeout: float) -> bool:
        records = self._readers[topic].read(timeout=timeout)
        self._take(topic, records)
        return bool(records)

    def _take(self, topic: Topic, records: Iterable[Record]) -> None:
        for record in records:
            try:
                if topic is Topic.QUERIES:
                    self.book.add_query(Query.decode(record.value))
                else:
                    self._add_label(Label.decode(record.value))
            except BadRecord as error:
                self.bad_records.append((topic, reject(self._bus, topic, record, error)))

    def _add_label(self, word: Label) -> None:
        try:
            self.book.add_label(word)
        except BadRecord:
            if word.id and word.id in self.book.pending:
                self.misanswered.add(word.id)
            raise
