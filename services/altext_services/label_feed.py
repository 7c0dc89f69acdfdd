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
        self._new_queries: list[str] = []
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
        queries = self._readers[Topic.QUERIES].read()
        self._take(Topic.QUERIES, queries)
        return self.follow_labels(timeout) or bool(queries)

    def follow_labels(self, timeout: float) -> bool:
        """The same at half the cost, for a reader that awaits answers to queries that it knows."""
        labels = self._readers[Topic.LABELS].read(timeout=timeout)
        self._take(Topic.LABELS, labels)
        return bool(labels)

    def take_new_queries(self) -> list[str]:
        """The text ids asked about since the last call."""
        taken, self._new_queries = self._new_queries, []
        return taken

    def _take(self, topic: Topic, records: Iterable[Record]) -> None:
        for record in records:
            try:
                if topic is Topic.QUERIES:
                    query = Query.decode(record.value)
                    self.book.add_query(query)
                    self._new_queries.append(query.id)
                else:
                    self._add_label(Label.decode(record.value))
            except BadRecord as error:
                self.bad_records.append((topic, reject(self._bus, topic, record, error)))

    def _add_label(self, word: Label) -> None:
        try:
            self.book.add_label(word)
        except BadRecord:
            if word.id in self.book.pending:
                self.misanswered.add(word.id)
            raise
