"""Kafka transactions that either commit in full or raise."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

from kafka import KafkaProducer
from kafka.errors import KafkaTimeoutError

from altext_services.bus.contract import BusError, Outgoing, Topic
from altext_services.bus.kafka.clients import REQUEST_SECONDS, ClientSettings, bus_errors, make_client
from altext_services.bus.kafka.topics import STATE_TOPIC

# An open transaction holds up every reader of its partitions, so a dead writer's must not last.
TRANSACTION_SECONDS = 10


class _Producer(KafkaProducer):  # type: ignore[misc]
    def flush(self, timeout: float | None = None) -> None:
        # The client's close() starts with a flush, and if that raises, its thread goes on sending for ever.
        with suppress(KafkaTimeoutError):
            super().flush(timeout)


class KafkaWriter:
    def __init__(self, client: ClientSettings, project: str, name: str) -> None:
        self.name = name
        self._topics = {topic: f"{project}.{topic}" for topic in (*Topic, STATE_TOPIC)}
        self._usable = True
        own = {
            "transactional_id": f"{project}.{name}",
            "transaction_timeout_ms": TRANSACTION_SECONDS * 1000,
            "max_block_ms": REQUEST_SECONDS * 1000,
            "metrics_enabled": False,
            "batch_size": 512 * 1024,
            # Every commit flushes, so lingering costs no time, and it keeps the batches whole.
            "linger_ms": 1000,
        }
        with bus_errors():
            self._producer = make_client(_Producer, client | own)
            try:
                self._producer.init_transactions()
            except BaseException:
                self.close()
                raise

    def start_commit(self, records: Sequence[Outgoing], checkpoint: bytes) -> Future[None]:
        """Commit on a thread that can be abandoned, since the client's commit has no time limit."""
        outcome: Future[None] = Future()

        def work() -> None:
            try:
                with bus_errors():
                    self._commit(records, checkpoint)
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=work, name=f"commit {self.name}", daemon=True).start()
        return outcome

    def _commit(self, records: Sequence[Outgoing], checkpoint: bytes) -> None:
        # After a failure the client would carry the failed transaction's remains into the next.
        if not self._usable:
            raise BusError(f"the writer {self.name} has failed before")
        self._usable = False
        producer, topics = self._producer, self._topics
        producer.begin_transaction()
        sent = [
            producer.send(topics[topic], value, partition=partition) for topic, partition, value in records
        ]
        sent.append(producer.send(topics[STATE_TOPIC], checkpoint, key=self.name.encode(), partition=0))
        producer.flush(TRANSACTION_SECONDS)
        # The client would commit without a batch that failed, or return without committing at all.
        for delivery in sent:
            if not delivery.succeeded():
                raise delivery.exception or BusError(f"Kafka took no record in {TRANSACTION_SECONDS} seconds")
        producer.commit_transaction()
        self._usable = True

    def close(self) -> None:
        self._usable = False
        self._producer.close(timeout=0)
