"""Finish the transactions that a crashed broker leaves hanging.

A broker that restarts in the middle of a commit may call it complete without having written its markers.
Every reader of those partitions would then wait for ever. The coordinator still knows the outcome, but only
until the writer's name is next claimed.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, TopicPartition, errors

from altext.errors import AltextError
from altext_services.bus.contract import BusError
from altext_services.bus.kafka.writing import TRANSACTION_SECONDS
from altext_services.timer import Timer

log = logging.getLogger(__name__)

WAS_COMMITTED = {"CompleteCommit": True, "CompleteAbort": False, "Empty": None}
BEING_COMPLETED = ("PrepareCommit", "PrepareAbort")
NOT_YET = (
    errors.CoordinatorLoadInProgressError,
    errors.LeaderNotAvailableError,
    errors.NotLeaderForPartitionError,
    errors.UnknownTopicOrPartitionError,
)


class Marker(NamedTuple):
    topic_partition: TopicPartition
    producer_id: int
    producer_epoch: int
    coordinator_epoch: int
    first_offset: int
    commit: bool = False


class Admin(KafkaAdminClient):  # type: ignore[misc]
    @staticmethod
    def _abort_transaction_request(spec: Marker) -> Any:
        # The client can only abort, which would lose records that have been acknowledged.
        request = KafkaAdminClient._abort_transaction_request(spec)
        request.markers[0].transaction_result = spec.commit
        return request


def finish_hanging(admin: Admin, partitions: Sequence[TopicPartition], claiming: str | None = None) -> None:
    """`claiming` is a transactional id whose last outcome is about to be forgotten."""
    patience = Timer(TRANSACTION_SECONDS)
    while not patience.expired:
        # Partitions that are new, or coming back, have no leader for a moment.
        with suppress(*NOT_YET):
            if _finish_all(admin, partitions).get(claiming) not in BEING_COMPLETED:
                return
        time.sleep(0.02)
    raise BusError("Kafka has a partition with no leader, or a commit that it does not complete")


def _finish_all(admin: Admin, partitions: Sequence[TopicPartition]) -> dict[str | None, str]:
    """Returns the state of each transactional id that had a transaction open."""
    if not (before := _open_transactions(admin, partitions)):
        return {}
    listed = admin.list_transactions(producer_id_filters={marker.producer_id for marker in before})
    writers = {each.producer_id: each for listing in listed.values() for each in listing}
    # One that was open both before and after the coordinator called it over is hanging.
    for marker in before & _open_transactions(admin, partitions):
        if (writer := writers.get(marker.producer_id)) and writer.state.value in WAS_COMMITTED:
            _write(admin, marker, WAS_COMMITTED[writer.state.value])
    return {each.transactional_id: each.state.value for each in writers.values()}


def _open_transactions(admin: Admin, partitions: Sequence[TopicPartition]) -> set[Marker]:
    try:
        found = admin.describe_producers(partitions)
    except errors.AuthorizationError:
        # A service that may not read every topic leaves this to one that may.
        return set()
    return {
        Marker(partition, each.producer_id, each.producer_epoch, max(each.coordinator_epoch, 0), start)
        for partition, state in found.items()
        for each in state.active_producers
        if (start := each.current_transaction_start_offset) >= 0
    }


def _write(admin: Admin, marker: Marker, commit: bool | None) -> None:
    topic, number = marker.topic_partition
    where = (
        f"A broker crash has left a transaction hanging at offset {marker.first_offset} of {topic}-{number}"
    )
    advice = "docs/kafka.md says what to do."
    if commit is None:
        raise AltextError(f"{where}, and Kafka no longer knows its outcome. {advice}")
    try:
        admin.abort_transaction(marker._replace(commit=commit))
    except errors.AuthorizationError:
        raise AltextError(f"{where}, and this user may not finish it. {advice}") from None
    log.warning("%s. It is now %s, as had been decided.", where, "committed" if commit else "aborted")
