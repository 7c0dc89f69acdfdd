"""The two things that a reader can do with a bad record."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from altext.messages import QUOTED_BYTES, BadRecord, Message, Reject
from altext_services.bus.contract import Bus, Record, Topic

Kind = TypeVar("Kind", bound=Message)


def readable(records: Iterable[Record], kind: type[Kind]) -> Iterator[Kind]:
    """Pass over bad records, for readers whose job it is not to reject them."""
    for record in records:
        with suppress(BadRecord):
            yield kind.decode(record.value)


def reject(bus: Bus, topic: Topic, record: Record, error: BadRecord) -> Reject:
    reason, value = record.unreadable or (str(error), record.value)
    return Reject(
        topic=bus.full_name(topic),
        partition=record.partition,
        offset=record.offset,
        reason=reason,
        record=None if value is None else value[:QUOTED_BYTES].decode(errors="backslashreplace"),
    )
