"""The bus on Apache Kafka. Checkpoints are kept in a compacted topic, keyed by their writer's name."""

import logging
import sys
import threading
import time
from collections.abc import Mapping
from concurrent import futures
from contextlib import closing
from typing import cast

from kafka import KafkaAdminClient, KafkaConsumer, OffsetSpec, TopicPartition, errors
from kafka.admin import ConfigResource

from altext.errors import AltextError
from altext_services.bus.contract import (
    DEFAULT_PARTITIONS,
    STALL_SECONDS,
    Bus,
    BusError,
    Reader,
    Topic,
    Transaction,
)
from altext_services.bus.kafka_clients import REQUEST_SECONDS, bus_errors, client_settings, consumer_settings
from altext_services.bus.kafka_reading import KafkaMembership, KafkaReader
from altext_services.bus.kafka_writing import STATE_TOPIC, TRANSACTION_SECONDS, KafkaWriter

log = logging.getLogger(__name__)

KEEP_FOR_EVER = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
# Only closed segments are compacted, so small ones keep the topic quick to read.
KEEP_LATEST = {"cleanup.policy": "compact", "segment.bytes": str(2**20)}
# What the promises rest on, whoever created the topic.
REQUIRED_SETTINGS: dict[str, dict[str, str]] = {
    Topic.QUERIES: KEEP_FOR_EVER,
    Topic.LABELS: KEEP_FOR_EVER,
    STATE_TOPIC: {"cleanup.policy": "compact"},
}


class KafkaBus(Bus):
    def __init__(self, servers: list[str], project: str, wait: float, stop: threading.Event) -> None:
        super().__init__(project)
        self._client = client_settings(servers)
        self._partition_counts: dict[str, int] = {}
        self._admin = self._connect(",".join(servers), wait, stop)

    def _connect(self, address: str, wait: float, stop: threading.Event) -> KafkaAdminClient:
        deadline = time.monotonic() + wait
        attempts = 0
        while True:
            try:
                return KafkaAdminClient(**self._client | {"bootstrap_timeout_ms": 2000})
            except errors.KafkaError:
                if time.monotonic() >= deadline:
                    raise AltextError(
                        f"No Kafka broker answered at {address} in {wait:g} seconds. "
                        "Start one, check --bus, or allow longer with --broker-wait."
                    ) from None
            if attempts % 5 == 0:
                log.info("Waiting for Kafka at %s", address)
            attempts += 1
            if stop.wait(0.2):
                raise KeyboardInterrupt

    def exists(self) -> bool:
        with bus_errors():
            return self.full_name(STATE_TOPIC) in self._admin.list_topics()

    def create_topics(self) -> None:
        layout: dict[str, tuple[int, dict[str, str]]] = {
            self.full_name(topic): (DEFAULT_PARTITIONS[topic], KEEP_FOR_EVER) for topic in Topic
        }
        layout[self.full_name(STATE_TOPIC)] = (1, KEEP_LATEST)
        with bus_errors():
            existing = set(self._admin.list_topics())
            copies = min(3, len(self._admin.describe_cluster()["brokers"]))
            missing = {
                name: {
                    "num_partitions": partitions,
                    "replication_factor": copies,
                    "configs": settings | {"min.insync.replicas": str(max(1, copies - 1))},
                }
                for name, (partitions, settings) in layout.items()
                if name not in existing
            }
            for outcome in (
                self._admin.create_topics(missing, raise_errors=False)["topics"] if missing else []
            ):
                if outcome["error_code"] not in (0, errors.TopicAlreadyExistsError.errno):
                    raise AltextError(f"Kafka will not create {outcome['name']}: {outcome['error_message']}")
            self._admin.wait_for_topics(list(layout), timeout_ms=REQUEST_SECONDS * 1000)
            self._refuse_unsafe_topics()

    def _refuse_unsafe_topics(self) -> None:
        resources = [ConfigResource("topic", self.full_name(topic)) for topic in REQUIRED_SETTINGS]
        found = self._admin.describe_configs(resources, config_filter="all")["topic"]
        for topic, required in REQUIRED_SETTINGS.items():
            name = self.full_name(topic)
            if (count := len(self._partitions(topic))) != 1:
                raise AltextError(f"The topic {name} has {count} partitions; its order needs exactly one.")
            for key, value in required.items():
                if (actual := found[name][key]["value"]) != value:
                    raise AltextError(
                        f"The topic {name} has {key}={actual}, so Kafka could delete what must be kept. "
                        f"Set {key}={value}."
                    )

    def _partitions(self, topic: str) -> list[TopicPartition]:
        name = self.full_name(topic)
        if not self._partition_counts.get(name):
            self._partition_counts[name] = len(self._admin.describe_topics([name])[0]["partitions"])
        if not self._partition_counts[name]:
            raise BusError(f"the topic {name} is missing")
        return [TopicPartition(name, number) for number in range(self._partition_counts[name])]

    def _offsets(self, topic: str, which: OffsetSpec) -> dict[int, int]:
        with bus_errors():
            found = self._admin.list_partition_offsets(dict.fromkeys(self._partitions(topic), which))
        return {partition.partition: at.offset for partition, at in sorted(found.items())}

    def ends(self, topic: Topic) -> dict[int, int]:
        # The high watermark, not the last stable offset: an open transaction can hide later, committed ones.
        return self._offsets(topic, OffsetSpec.LATEST)

    def _reader(self, topic: Topic, start: Mapping[int, int]) -> Reader:
        first = self._offsets(topic, OffsetSpec.EARLIEST)
        for partition, offset in start.items():
            if 0 < offset < first[partition]:
                log.warning(
                    "Retention has removed offsets %d to %d of %s, partition %d",
                    *(offset, first[partition] - 1, self.full_name(topic), partition),
                )
        kept = {partition: max(offset, first[partition]) for partition, offset in start.items()}
        return KafkaReader(self._client, self.full_name(topic), kept)

    def writer(self, name: str) -> KafkaWriter:
        return KafkaWriter(self._client, self.project, name)

    def commit(self, *transactions: Transaction) -> None:
        outcomes = [
            cast(KafkaWriter, writer).start_commit(records, checkpoint)
            for writer, records, checkpoint in transactions
        ]
        if futures.wait(outcomes, timeout=2 * TRANSACTION_SECONDS).not_done:
            raise BusError(f"Kafka did not confirm a commit in {2 * TRANSACTION_SECONDS} seconds")
        for outcome in outcomes:
            outcome.result()

    def checkpoints(self) -> dict[str, bytes]:
        end = self._offsets(STATE_TOPIC, OffsetSpec.LATEST)[0]
        latest: dict[str, bytes] = {}
        if not end:
            return latest
        deadline = time.monotonic() + STALL_SECONDS
        with bus_errors(), closing(KafkaConsumer(**consumer_settings(self._client))) as consumer:
            (partition,) = self._partitions(STATE_TOPIC)
            consumer.assign([partition])
            while (consumer.position(partition, timeout_ms=1000) or 0) < end:
                if time.monotonic() > deadline:
                    raise BusError(f"could not read {partition.topic} to its end")
                for record in consumer.poll(20, sys.maxsize).get(partition, []):
                    latest[record.key.decode()] = record.value
        return latest

    def join(self) -> KafkaMembership:
        return KafkaMembership(self._client, self.full_name("learners"), self.full_name(Topic.REVIEWS))

    def close(self) -> None:
        self._admin.close()
