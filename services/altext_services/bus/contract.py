"""What a service may assume of a bus. One test suite holds both back ends to it."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Protocol

from altext_services.bus.foreign import ForeignInput


class Topic(StrEnum):
    REVIEWS = "reviews"
    PREDICTIONS = "predictions"
    QUERIES = "queries"
    LABELS = "labels"
    TRUTH = "truth"
    REJECTS = "rejects"


# Queries and labels have one partition, so that log order says which came first or last.
DEFAULT_PARTITIONS = dict.fromkeys(Topic, 1) | {Topic.REVIEWS: 4, Topic.PREDICTIONS: 4}
# Long enough for a broker to abort a dead writer's transaction, which holds readers up.
STALL_SECONDS = 60
# What one read leads to must fit in memory, and be committed well within a transaction's time.
READ_BYTES = 8_000_000


class BusError(Exception):
    """The bus failed, perhaps in the middle of a commit. Open a new writer and go on from its checkpoint."""


class Fenced(BusError):
    """A newer writer has taken this writer's name."""


class Record(NamedTuple):
    partition: int
    offset: int
    time: float
    """When it was written, in seconds since the epoch."""
    value: bytes | None
    unreadable: tuple[str, bytes | None] | None = None
    """If another program's record holds no review, `value` is None, and this says why and what it held."""


class Outgoing(NamedTuple):
    topic: Topic
    partition: int
    value: bytes


class Writer(Protocol):
    """The sole right to commit under one name. It is useless after any error."""

    name: str

    def close(self) -> None: ...


class Transaction(NamedTuple):
    """Records, and the writer's account of its progress: all are stored or none."""

    writer: Writer
    records: Sequence[Outgoing]
    checkpoint: bytes


class Membership(Protocol):
    """One learner's place among a project's learners."""

    def assigned(self) -> frozenset[int] | None:
        """Its partitions of `reviews`, or None while they are being dealt out. Fencing backs this advice."""

    def close(self) -> None: ...


class Reader(ABC):
    """The committed records of one topic, in order within each partition."""

    def __init__(self, partitions: Sequence[int]) -> None:
        self._fetched: dict[int, deque[Record]] = {partition: deque() for partition in partitions}
        self._turns = deque(self._fetched.values())
        self._cut_short = False

    def read(self, limit: int = 2000, timeout: float = 0.0) -> list[Record]:
        """Up to `limit` records, waiting at most `timeout` seconds for the first.

        Partitions take turns, which restores the order of a file that was dealt out among them.
        """
        wanted = 1 if self._cut_short else limit
        if hungry := [partition for partition, queue in self._fetched.items() if len(queue) < wanted]:
            self._fetch(hungry, 0.0 if any(self._turns) else timeout)
        records: list[Record] = []
        wanted = min(limit, sum(map(len, self._turns)))
        size = 0
        while len(records) < wanted and size < READ_BYTES:
            if queue := self._turns[0]:
                records.append(record := queue.popleft())
                size += len(record.value or b"")
            self._turns.rotate(-1)
        self._cut_short = size >= READ_BYTES
        return records

    def read_to(self, ends: Mapping[int, int]) -> Iterator[Record]:
        """Every record before these offsets. A few later ones may come with them."""
        return chain.from_iterable(self.reads_to(ends))

    def reads_to(self, ends: Mapping[int, int]) -> Iterator[list[Record]]:
        deadline = time.monotonic() + STALL_SECONDS
        while not self.has_reached(ends):
            if records := self.read(timeout=0.02):
                yield records
                deadline = time.monotonic() + STALL_SECONDS
            elif time.monotonic() > deadline:
                raise BusError(f"no record came in {STALL_SECONDS} seconds, though more are due")

    def has_reached(self, ends: Mapping[int, int]) -> bool:
        return all(self.position(partition) >= ends[partition] for partition in self._fetched)

    def position(self, partition: int) -> int:
        """Where a new reader would start in order to go on from here."""
        queue = self._fetched[partition]
        return queue[0].offset if queue else self._fetch_position(partition)

    def lag(self) -> int:
        """About how many records are still to be read. On Kafka, transaction markers count too."""
        return sum(
            max(0, self._known_end(partition) - self.position(partition)) for partition in self._fetched
        )

    @abstractmethod
    def _fetch(self, partitions: list[int], timeout: float) -> None:
        """Add these partitions' next records to `_fetched`."""

    @abstractmethod
    def _fetch_position(self, partition: int) -> int: ...

    @abstractmethod
    def _known_end(self, partition: int) -> int: ...

    @abstractmethod
    def close(self) -> None: ...


class Bus(ABC):
    """One project's topics and checkpoints, for use by one thread. Any method may raise BusError."""

    def __init__(self, project: str) -> None:
        self.project = project

    @cached_property
    def input(self) -> ForeignInput | None:
        """Another program's topic, if the project reads one. Its records then arrive as `reviews`."""
        return None

    def full_name(self, name: str) -> str:
        return f"{self.project}.{name}"

    def reader(self, topic: Topic, start: Mapping[int, int] | None = None) -> Reader:
        """Read the given partitions from the given offsets; by default, the whole topic.

        If the records there are no longer kept, the reader's `position` says where it begins.
        """
        return self._reader(topic, dict.fromkeys(self.ends(topic), 0) if start is None else start)

    def records(self, topic: Topic, start: Mapping[int, int] | None = None) -> Iterator[Record]:
        """What has been committed to a topic by now."""
        reader = self.reader(topic, start)
        try:
            yield from reader.read_to(self.ends(topic))
        finally:
            reader.close()

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def create_topics(self) -> None:
        """Create those that are missing. Several services may do so at once."""

    @abstractmethod
    def ends(self, topic: Topic) -> dict[int, int]:
        """For each partition, an offset beyond everything committed so far, which a reader will reach."""

    @abstractmethod
    def _reader(self, topic: Topic, start: Mapping[int, int]) -> Reader: ...

    @abstractmethod
    def writer(self, name: str) -> Writer:
        """Fence every earlier writer of this name. Only then is its checkpoint final, so read it next."""

    @abstractmethod
    def commit(self, *transactions: Transaction) -> None:
        """Store transactions of different writers durably. After an error, any may have been stored."""

    @abstractmethod
    def checkpoints(self, *, wait: bool = True) -> dict[str, bytes]:
        """The last checkpoint committed under each name. It is cheap enough to poll.

        A dead writer's open transaction hides later commits until the broker aborts it. Without `wait`,
        the answer comes at once and may lack those.
        """

    @abstractmethod
    def join(self) -> Membership: ...

    @abstractmethod
    def close(self) -> None: ...
