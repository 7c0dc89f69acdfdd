"""Keeps a project's state up to date with the `queries` and `labels` topics."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext

from altext.labels.classes import Scheme
from altext.labels.state import ProjectState
from altext.messages import BadRecord, Label, Query, Reject
from altext_services.bus.contract import Bus, BusError, Record, Topic
from altext_services.bus.records import reject
from altext_services.project.checkpoints import Checkpoints
from altext_services.timer import Timer

MOST_UNMATCHED = 10_000
"""How many labels may wait for a query."""
CLASS_CHECK_SECONDS = 2


class ClassesChanged(BusError):
    """The state is of no more use. Read the log again, under the project's new classes."""


class LabelFeed:
    def __init__(
        self,
        bus: Bus,
        classes: Collection[str],
        rejecting_from: Mapping[str, int] | None = None,
        *,
        renamed: Mapping[str, str] | None = None,
        lock: AbstractContextManager[object] | None = None,
        watch: Callable[[Label | Query, float], None] | None = None,
    ) -> None:
        """Bad records are passed over, unless `rejecting_from` gives the offsets from which to keep them.

        A feed that keeps them raises ClassesChanged when its `classes` are no longer the project's. Former
        names are the project's by default. The state is written under `lock`, and `watch` is shown each
        message that it takes, with its time.
        """
        self._bus, self._watch = bus, watch
        self.lock = lock or nullcontext()
        self.classes = tuple(classes)
        self.renamed = dict(Checkpoints(bus).scheme.renamed if renamed is None else renamed)
        self.state = ProjectState(classes, self.renamed)
        self.positions = {Topic.QUERIES: 0, Topic.LABELS: 0}
        self.latest: dict[Topic, Record] = {}
        self._class_check = Timer(None if rejecting_from is None else CLASS_CHECK_SECONDS)
        self.bad_records: deque[tuple[Topic, Reject]] = deque()
        self._rejecting_from = rejecting_from
        self._unmatched: list[str] = []
        self._has_every_query = False
        self.misanswered: set[str] = set()
        """Queries that got a label which the state refused. They stay pending."""
        self._readers = {}
        with ExitStack() as opened:
            for topic in (Topic.QUERIES, Topic.LABELS):
                self._readers[topic] = bus.reader(topic)
                opened.callback(self._readers[topic].close)
            self.close = opened.pop_all().close

    @property
    def unmatched(self) -> int:
        """The state's count, without its pass over every label where none ever came before its query."""
        return self.state.unmatched if self._unmatched else 0

    def fits(self, scheme: Scheme) -> bool:
        return (self.classes, self.renamed) == (scheme.classes, scheme.renamed)

    def catch_up(self, topics: Collection[Topic] = (Topic.QUERIES, Topic.LABELS)) -> None:
        """Take everything that has been committed by now."""
        for topic in self._readers:
            if topic in topics:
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
        self._take(topic, [])

    def _follow(self, topic: Topic, timeout: float) -> bool:
        if self._class_check.lap():
            self._check_classes(wait=False)
        records = self._readers[topic].read(timeout=timeout)
        self._take(topic, records)
        return bool(records)

    def _check_classes(self, *, wait: bool) -> None:
        if not self.fits(Checkpoints(self._bus, wait=wait).scheme):
            raise ClassesChanged("the project's classes have changed")

    def _take(self, topic: Topic, records: Sequence[Record]) -> None:
        self._has_every_query = False
        bad_before = len(self.bad_records)
        with self.lock:
            for record in records:
                self._add(topic, record)
            self.positions[topic] = self._readers[topic].position(0)
            if records:
                self.latest[topic] = records[-1]
        # A label may be the first of a class that has just been added, and must not be rejected then.
        if self.classes and topic is Topic.LABELS and len(self.bad_records) > bad_before:
            self._check_classes(wait=True)

    def _add(self, topic: Topic, record: Record) -> None:
        message: Label | Query
        try:
            if topic is Topic.QUERIES:
                self.state.add_query(message := Query.decode(record.value))
            else:
                self._add_label(message := Label.decode(record.value))
        except BadRecord as error:
            if self._rejecting_from is not None and record.offset >= self._rejecting_from.get(topic, 0):
                self.bad_records.append((topic, reject(self._bus, topic, record, error)))
        else:
            if self._watch:
                self._watch(message, record.time)

    def _add_label(self, message: Label) -> None:
        if message.id and not message.text and not self.state.knows(message.id):
            self._make_room_to_wait(message.id)
        try:
            self.state.add_label(message)
        except BadRecord:
            if message.id and message.id in self.state.pending:
                self.misanswered.add(message.id)
            raise

    def _make_room_to_wait(self, text_id: str) -> None:
        # A real answer is written after its query, so it is never the one refused.
        if len(self._unmatched) >= MOST_UNMATCHED and not self._has_every_query:
            self._catch_up(Topic.QUERIES)
            self._unmatched = [each for each in self._unmatched if not self.state.knows(each)]
            self._has_every_query = True
        if len(self._unmatched) < MOST_UNMATCHED:
            self._unmatched.append(text_id)
        elif not self.state.knows(text_id):
            raise BadRecord(f"no query has this id, and {MOST_UNMATCHED:,} labels already wait for theirs")


def read_state(bus: Bus, checkpoints: Checkpoints) -> ProjectState:
    with closing(LabelFeed(bus, checkpoints.classes, renamed=checkpoints.scheme.renamed)) as feed:
        feed.catch_up()
        return feed.state
