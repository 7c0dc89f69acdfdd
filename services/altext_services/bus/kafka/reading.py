"""Reading Kafka partitions, and agreeing with other learners on who reads which."""

import sys
import threading
from collections.abc import Callable, Collection, Mapping

from kafka import ConsumerRebalanceListener, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from altext.messages import BadRecord
from altext_services.bus.contract import STALL_SECONDS, BusError, Reader, Record
from altext_services.bus.foreign import ForeignInput
from altext_services.bus.kafka.clients import ClientSettings, bus_errors, make_consumer
from altext_services.timer import Timer

QUIET_SECONDS = 3
# Longer than a rebalance waits for a dead member.
REBALANCE_SECONDS = 15


class KafkaReader(Reader):
    """Positions live in checkpoints, not in a consumer group, whose offsets expire after a quiet week."""

    def __init__(
        self,
        client: ClientSettings,
        topic: str,
        start: Mapping[int, int],
        ask_for_ends: Callable[[], Mapping[int, int]],
        foreign: ForeignInput | None,
    ) -> None:
        super().__init__(sorted(start))
        self._topic = topic
        self._partitions = {number: TopicPartition(topic, number) for number in start}
        self._next = dict(start)
        self._ask_for_ends = ask_for_ends
        self._foreign = foreign
        self._quiet, self._stalled = Timer(QUIET_SECONDS), Timer(STALL_SECONDS)
        with bus_errors():
            # A resumed partition waits for the fetch in flight, so that must not hang on for long.
            # Records that retention removes ahead of the reader are an error, not a silent jump.
            self._consumer = make_consumer(client, fetch_max_wait_ms=100, auto_offset_reset="none")
            self._consumer.assign(list(self._partitions.values()))
            for number, partition in self._partitions.items():
                self._consumer.seek(partition, start[number])

    def _fetch(self, partitions: list[int], timeout: float) -> None:
        with bus_errors():
            for number, partition in self._partitions.items():
                (self._consumer.resume if number in partitions else self._consumer.pause)(partition)
            for partition, records in self._consumer.poll(timeout * 1000, sys.maxsize).items():
                self._fetched[partition.partition].extend(map(self._record, records))
            for number, partition in self._partitions.items():
                # The position moves past transaction markers and aborted records too.
                if (position := self._consumer.position(partition, timeout_ms=0)) is not None:
                    self._next[number] = position
        if any(self._fetched.values()):
            self._quiet.reset()
            self._stalled.reset()
        elif self._quiet.lap():
            self._account_for_the_quiet()

    def _record(self, raw: ConsumerRecord) -> Record:
        value, unreadable = raw.value, None
        if self._foreign:
            try:
                value = self._foreign.review(raw.key, value).encode()
            except BadRecord as error:
                value, unreadable = None, (str(error), value)
        return Record(raw.partition, raw.offset, raw.timestamp / 1000, value, unreadable)

    def _account_for_the_quiet(self) -> None:
        """To the client, a broker that is gone looks like a topic with nothing new."""
        if self.has_reached(self._ask_for_ends()):
            self._stalled.reset()
        elif self._stalled.expired:
            raise BusError(f"{self._topic} has records that do not arrive; an open transaction may hold them")

    def _fetch_position(self, partition: int) -> int:
        return self._next[partition]

    def _known_end(self, partition: int) -> int:
        return self._consumer.highwater(self._partitions[partition]) or 0

    def close(self) -> None:
        self._consumer.close(timeout_ms=1000)


class KafkaMembership(ConsumerRebalanceListener):  # type: ignore[misc]
    """A group member that fetches nothing.

    It polls on a thread of its own, because the client throws away a join that ends between two polls.
    """

    def __init__(self, client: ClientSettings, group: str, topic: str) -> None:
        self._assigned: frozenset[int] | None = None
        self._failure: Exception | None = None
        self._leaving = threading.Event()
        self._topic = topic
        self._rebalancing = Timer(None)
        with bus_errors():
            self._consumer = make_consumer(
                client,
                retry_backoff_ms=100,
                # How soon the group notices partitions that were added.
                metadata_max_age_ms=10_000,
                group_id=group,
                # The shortest that brokers allow by default: a killed learner's partitions wait this long.
                session_timeout_ms=6000,
                heartbeat_interval_ms=1000,
            )
            self._consumer.subscribe([topic], listener=self)
            # A member that joined before it knew the partitions would first be dealt none.
            self._consumer.partitions_for_topic(topic)
        self._thread = threading.Thread(target=self._stay, name="membership", daemon=True)
        self._thread.start()

    def _stay(self) -> None:
        try:
            while not self._leaving.is_set():
                with bus_errors():
                    self._consumer.poll(timeout_ms=2000 if self._assigned is None else 300)
                    # If a poll ends during a join for added partitions, the client never finishes that join.
                    if self._rebalancing.lap():
                        self._consumer.unsubscribe()
                        self._consumer.subscribe([self._topic], listener=self)
        except Exception as error:
            self._failure = error
        self._consumer.close(timeout_ms=1000)

    # These two run on the client's I/O thread, so they must not wait for the network.
    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._rebalancing = Timer(None)
        self._assigned = frozenset(partition.partition for partition in assigned)

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._assigned = None
        self._rebalancing = Timer(REBALANCE_SECONDS)

    def assigned(self) -> frozenset[int] | None:
        if self._failure:
            raise self._failure
        return self._assigned

    def close(self) -> None:
        self._leaving.set()
        self._thread.join(timeout=4)
