"""The compacted topic that holds a project's checkpoints, keyed by their writer's name."""

import sys
from collections.abc import Callable

from kafka import KafkaConsumer, TopicPartition

from altext_services.bus.contract import STALL_SECONDS, BusError
from altext_services.bus.kafka.clients import ClientSettings, bus_errors, make_consumer
from altext_services.timer import Timer

HELD_UP_SECONDS = 3


class StateReader:
    """It keeps its place, so each call reads only what is new."""

    def __init__(self, client: ClientSettings, topic: str, when_held_up: Callable[[], None]) -> None:
        self._client, self._when_held_up = client, when_held_up
        self._partition = TopicPartition(topic, 0)
        self._consumer: KafkaConsumer | None = None
        self._latest: dict[str, bytes] = {}
        self._position = 0

    def read_to(self, end: int) -> dict[str, bytes]:
        """The last committed checkpoint of each writer, from at least all records before this offset."""
        if end < self._position:
            self.close()
        try:
            with bus_errors():
                self._follow(end)
        except BaseException:
            self.close()
            raise
        return dict(self._latest)

    def _follow(self, end: int) -> None:
        stalled, held_up = Timer(STALL_SECONDS), Timer(HELD_UP_SECONDS)
        while self._position < end:
            if stalled.expired:
                raise BusError(f"could not read {self._partition.topic} to its end")
            if held_up.lap():
                self._when_held_up()
            if not self._consumer:
                self._consumer = make_consumer(self._client, fetch_max_wait_ms=100)
                self._consumer.assign([self._partition])
            for record in self._consumer.poll(20, sys.maxsize).get(self._partition, []):
                stalled.reset()
                if record.key and record.value is not None:
                    self._latest[record.key.decode(errors="replace")] = record.value
            self._position = self._consumer.position(self._partition, timeout_ms=1000) or 0

    def close(self) -> None:
        if self._consumer:
            self._consumer.close(timeout_ms=1000)
        self._consumer, self._latest, self._position = None, {}, 0
