"""Where a project stands."""

import time
from typing import Any

from pydantic import BaseModel, Field

from altext_services.bus.contract import Bus, Topic
from altext_services.project.checkpoints import Checkpoints
from altext_services.project.index import Index
from altext_services.project.index.counting import count_records
from altext_services.project.index.places import Count
from altext_services.project.index.summary import current_summary
from altext_services.project.index.tail import Progress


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
    votes: int
    short_of_votes: int
    agreement: float | None
    agreement_alpha: float | None
    annotators: list[dict[str, Any]]
    unmatched_labels: int = Field(exclude=True)


def read_status(bus: Bus, index: Index, progress: Progress | None = None) -> Status:
    checkpoints = Checkpoints(bus)
    index.places.check(bus, (Topic.REVIEWS, Topic.QUERIES, Topic.LABELS, Topic.REJECTS))
    places = [checkpoints.partition(number) for number in bus.ends(Topic.REVIEWS)]
    # Learners commit their counts with their predictions, so the reviews before those need no reading.
    predicted = {number: Count(place.position, place.records) for number, place in enumerate(places)}
    reviews = count_records(bus, index, Topic.REVIEWS, predicted, progress)
    summary, now = current_summary(bus, index, checkpoints.scheme, progress), time.time()
    pending, short = (
        sum(until is None or until > now for until in queue)
        for queue in (summary.pending_until, summary.short_of_votes_until)
    )
    accuracy, low, high, audits = summary.accuracy or (None, None, None, 0)
    return Status(
        reviews=reviews,
        predictions=sum(place.predictions for place in places),
        rejects=count_records(bus, index, Topic.REJECTS, {}, progress),
        pending=pending,
        short_of_votes=short,
        expired=summary.expired + len(summary.pending_until) - pending,
        estimated_accuracy=accuracy,
        accuracy_low=low,
        accuracy_high=high,
        audits=audits,
        stable=checkpoints.say_stable(summary.changes),
        unmatched_labels=summary.unmatched,
        **summary.model_dump(
            include={"queries", "labels", "drifts", "votes", "agreement", "agreement_alpha", "annotators"}
        ),
    )
