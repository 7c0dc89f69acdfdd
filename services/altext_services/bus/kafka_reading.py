"""Reading Kafka partitions, and agreeing with other learners on who reads which."""

import logging
import sys
import threading
from collections.abc import Collection, Mapping

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition

from altext.errors import AltextError
from altext_services.bus.contract import BusError, Reader, Record
from altext_services.bus.kafka_clients import ClientSettings, bus_errors, consumer_settings

log = logging.getLogger(__name__)


class KafkaReader(Reader):
    """Positions live in checkpoints, not in a consumer group, whose offsets expire after a quiet week."""

    def __init__(self, client: ClientSettings, topic: str, start: Mapping[int, int]) -> None:
        super().__init__(sorted(start))
        self._partitions = {number: TopicPartition(topic, number) for number in start}
        self._next = dict(start)
        with bus_errors():
            # A resumed partition waits for the fetch in flight, so that must not hang on for long.
            self._consumer = KafkaConsumer(**consumer_settings(client), fetch_max_wait_ms=100)
            self._consumer.assign(list(self._partitions.values()))
            for number, partition in self._partitions.items():
                self._consumer.seek(partition, start[number])

    def _fetch(self, partitions: list[int], timeout: float) -> None:
        with bus_errors():
            for number, partition in self._partitions.items():
                (self._consumer.resume if number in partitions else self._consumer.pause)(partition)
            for partition, records in self._consumer.poll(timeout * 1000, sys.maxsize).items():
                self._fetched[partition.partition].extend(
                    [
                        Record(each.partition, each.offset, each.timestamp / 1000, each.value)
                        for each in records
                    ]
                )
            for number, partition in self._partitions.items():
                # The position moves past transaction markers and aborted records too.
                if (position := self._consumer.position(partition, timeout_ms=0)) is not None:
                    self._next[number] = position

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
        self._failure: AltextError | None = None
        self._leaving = threading.Event()
        with bus_errors():
            self._consumer = KafkaConsumer(
                **consumer_settings(client) | {"retry_backoff_ms": 100},
                group_id=group,
                # The shortest that brokers allow by default: a killed learner's partitions wait this long.
                session_timeout_ms=6000,
                heartbeat_interval_ms=1000,
            )
            self._consumer.subscribe([topic], listener=self)
        self._thread = threading.Thread(target=self._stay, name="membership", daemon=True)
        self._thread.start()

    def _stay(self) -> None:
        while not self._leaving.is_set():
            try:
                with bus_errors():
                    self._consumer.poll(timeout_ms=2000 if self._assigned is None else 300)
            except BusError as error:
                log.warning("The learners' group is not available: %s", error)
                self._leaving.wait(1)
            except AltextError as error:
                self._failure = error
                break
        self._consumer.close(timeout_ms=1000)

    # These two run on the client's I/O thread, so they must not wait for the network.
    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._assigned = frozenset(partition.partition for partition in assigned)

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._assigned = None

    def assigned(self) -> frozenset[int] | None:
        if self._failure:
            raise self._failure
        return self._assigned

    def close(self) -> None:
        self._leaving.set()
        self._thread.join(timeout=4)
