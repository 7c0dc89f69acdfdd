"""The bus on Apache Kafka."""

import logging
import time
from collections.abc import Mapping
from concurrent import futures
from functools import cached_property, partial
from typing import cast

from kafka import OffsetSpec
from pydantic import ValidationError

from altext.errors import AltextError
from altext.messages import explain
from altext_services.bus.contract import Bus, BusError, Fenced, Reader, Topic, Transaction
from altext_services.bus.foreign import INPUT, ForeignInput
from altext_services.bus.kafka import topics
from altext_services.bus.kafka.clients import bus_errors, client_settings, make_client
from altext_services.bus.kafka.login import login_errors, login_settings
from altext_services.bus.kafka.markers import Admin, finish_hanging
from altext_services.bus.kafka.reading import KafkaMembership, KafkaReader
from altext_services.bus.kafka.state import StateReader
from altext_services.bus.kafka.topics import STATE_TOPIC
from altext_services.bus.kafka.writing import TRANSACTION_SECONDS, KafkaWriter
from altext_services.options import BusOptions

log = logging.getLogger(__name__)

CONNECT_SECONDS = 2


class KafkaBus(Bus):
    def __init__(self, servers: list[str], options: BusOptions) -> None:
        super().__init__(options.project)
        self._check_settings = options.kafka_check_topics
        self._client = client_settings(servers) | login_settings(options)
        self._state = StateReader(self._client, self.full_name(STATE_TOPIC), self._finish_hanging)
        with login_errors(options):
            self._admin = make_client(Admin, self._client | {"bootstrap_timeout_ms": CONNECT_SECONDS * 1000})

    @cached_property
    def input(self) -> ForeignInput | None:
        # A killed learner's open transaction must not hold up the successor that is on its way to abort it.
        return _stored_input(self._read_state(wait=False))

    def full_name(self, name: str) -> str:
        return self.input.topic if name == Topic.REVIEWS and self.input else super().full_name(name)

    def exists(self) -> bool:
        return self.has(self.full_name(STATE_TOPIC))

    def has(self, name: str) -> bool:
        with bus_errors():
            return name in self._admin.list_topics()

    def create_topics(self) -> None:
        with bus_errors():
            topics.create_missing(self._admin, self.project)
            topics.refuse_unsafe(self._admin, self.project, check_settings=self._check_settings)

    def offsets(self, name: str, which: str, isolation: str = "read_uncommitted") -> dict[int, int]:
        """The "earliest" or "latest" offset in each partition of any topic, by its full name."""
        with bus_errors():
            wanted = dict.fromkeys(topics.partitions(self._admin, name), OffsetSpec[which.upper()])
            found = self._admin.list_partition_offsets(wanted, isolation)
        return {partition.partition: at.offset for partition, at in sorted(found.items())}

    def ends(self, topic: Topic) -> dict[int, int]:
        # The high watermark, not the last stable offset: an open transaction can hide later, committed ones.
        return self.offsets(self.full_name(topic), "latest")

    def _reader(self, topic: Topic, start: Mapping[int, int]) -> Reader:
        return self.reader_of(self.full_name(topic), start, self.input if topic is Topic.REVIEWS else None)

    def reader_of(self, name: str, start: Mapping[int, int], foreign: ForeignInput | None) -> Reader:
        """It begins at `start`, or at the first record after that which is still kept."""
        ends = partial(self.offsets, name, "latest")
        first, last, own = self.offsets(name, "earliest"), ends(), foreign.starts if foreign else {}
        kept = {n: max(offset, first.get(n, 0), own.get(n, 0)) for n, offset in start.items()}
        for number, offset in kept.items():
            if offset > last.get(number, -1):
                raise AltextError(
                    f"Partition {number} of {name} ends before offset {offset}, which this project had "
                    "reached, so the topic was cut short or made anew. Restore it, or copy the labels to "
                    "a new project as docs/reliability.md describes."
                )
        if name in map(self.full_name, (Topic.QUERIES, Topic.LABELS)) and kept[0] > start[0]:
            log.warning("The records of %s before offset %d have been deleted", name, kept[0])
        return KafkaReader(self._client, name, kept, ends, foreign)

    def writer(self, name: str) -> KafkaWriter:
        self._finish_hanging(claiming=f"{self.project}.{name}")
        return KafkaWriter(self._client, self.project, name)

    def _finish_hanging(self, claiming: str | None = None) -> None:
        with bus_errors():
            own = {f"{self.project}.{topic}" for topic in (*Topic, STATE_TOPIC)} & {
                *self._admin.list_topics()
            }
            partitions = [each for name in own for each in topics.partitions(self._admin, name)]
            finish_hanging(self._admin, partitions, claiming)

    def commit(self, *transactions: Transaction) -> None:
        started = time.monotonic()
        if (
            any(each.topic is Topic.REVIEWS for _, records, _ in transactions for each in records)
            and self.input
        ):
            raise AltextError(
                f"The project {self.project!r} reads the topic {self.input.topic}, and altext never "
                "writes to another program's topic. Use another --project."
            )
        outcomes = [
            cast(KafkaWriter, writer).start_commit(records, checkpoint)
            for writer, records, checkpoint in transactions
        ]
        if futures.wait(outcomes, timeout=2 * TRANSACTION_SECONDS).not_done:
            raise BusError(f"Kafka did not confirm a commit in {2 * TRANSACTION_SECONDS} seconds")
        try:
            for outcome in outcomes:
                outcome.result()
        except Fenced:
            # The broker ends an overdue transaction by fencing its writer, though nobody has taken over.
            if time.monotonic() - started >= TRANSACTION_SECONDS:
                raise BusError(f"a commit took more than {TRANSACTION_SECONDS} seconds") from None
            raise

    def checkpoints(self, *, wait: bool = True) -> dict[str, bytes]:
        latest = self._read_state(wait=wait)
        self.input = _stored_input(latest)
        return latest

    def _read_state(self, *, wait: bool) -> dict[str, bytes]:
        end_as_seen_by = "read_uncommitted" if wait else "read_committed"
        return self._state.read_to(self.offsets(self.full_name(STATE_TOPIC), "latest", end_as_seen_by)[0])

    def join(self) -> KafkaMembership:
        return KafkaMembership(self._client, self.full_name("learners"), self.full_name(Topic.REVIEWS))

    def close(self) -> None:
        self._state.close()
        self._admin.close()


def _stored_input(checkpoints: Mapping[str, bytes]) -> ForeignInput | None:
    try:
        return ForeignInput.model_validate_json(checkpoints[INPUT]) if INPUT in checkpoints else None
    except ValidationError as error:
        raise AltextError(f"The checkpoint {INPUT!r} is damaged: {explain(error)}") from None
