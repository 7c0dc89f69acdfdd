"""Where a project stands."""

import time
from contextlib import closing

from pydantic import BaseModel, Field

from altext.labelbook import LabelBook
from altext_services.bus.contract import Bus, Topic
from altext_services.checkpoints import Checkpoints
from altext_services.label_feed import LabelFeed


class Status(BaseModel):
    reviews: int
    predictions: int
    queries: int
    labels: int
    rejects: int
    pending: int
    expired: int
    estimated_accuracy: float | None
    accuracy_low: float | None
    accuracy_high: float | None
    audits: int
    drifts: int
    stable: bool
    unmatched_labels: int = Field(exclude=True)


def read_label_book(bus: Bus, checkpoints: Checkpoints) -> LabelBook:
    with closing(LabelFeed(bus, checkpoints.classes)) as feed:
        feed.catch_up()
        return feed.book


def read_status(bus: Bus) -> Status:
    checkpoints = Checkpoints(bus)
    # Learners commit their counts with their predictions, so only the reviews beyond them need reading.
    places = {number: checkpoints.partition(number) for number in bus.ends(Topic.REVIEWS)}
    unread = bus.records(Topic.REVIEWS, {number: place.position for number, place in places.items()})
    book = read_label_book(bus, checkpoints)
    book.queries.expire(time.time())
    accuracy, low, high, audits = book.accuracy() or (None, None, None, 0)
    return Status(
        reviews=sum(place.records for place in places.values()) + sum(1 for _ in unread),
        predictions=sum(place.predictions for place in places.values()),
        queries=book.queries.count,
        labels=len(book.labels),
        rejects=sum(1 for _ in bus.records(Topic.REJECTS)),
        pending=len(book.pending),
        expired=len(book.queries.expired),
        estimated_accuracy=accuracy,
        accuracy_low=low,
        accuracy_high=high,
        audits=audits,
        drifts=book.drifts,
        stable=checkpoints.say_stable(book.upheavals),
        unmatched_labels=book.unmatched,
    )
