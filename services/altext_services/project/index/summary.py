"""What the project's state adds up to, kept so that the next reader need not read every label again."""

import math
import time
from contextlib import closing
from importlib import metadata
from typing import Any

from pydantic import BaseModel

from altext.labels.classes import Scheme
from altext.monitoring.estimates import Estimate
from altext_services.bus.contract import Bus, Topic
from altext_services.project.index.index import Index
from altext_services.project.index.tail import Progress
from altext_services.project.label_feed import LabelFeed
from altext_services.timer import Timer

NAME = "labels"
# A summary this young is probably the web page's, which is about to write the next.
YOUNG_SECONDS = 1.0
WAIT_SECONDS = 0.5


class LabelSummary(BaseModel):
    time: float
    positions: dict[Topic, int]
    queries: int
    labels: int
    unmatched: int
    expired: int
    pending_until: list[float | None]
    short_of_votes_until: list[float | None]
    accuracy: Estimate | None
    drifts: int
    changes: int
    votes: int
    agreement: float | None
    agreement_alpha: float | None
    annotators: list[dict[str, Any]]


def keep_summary(index: Index, feed: LabelFeed) -> LabelSummary:
    with feed.lock:
        state, crowd, latest = feed.state, feed.state.crowd(), dict(feed.latest)
        pending, short = (
            [None if math.isinf(request.expires) else request.expires for request in queue.values()]
            for queue in (state.queries.pending, state.queries.short_of_votes)
        )
        summary = LabelSummary(
            time=time.time(),
            positions=feed.positions,
            queries=state.queries.count,
            labels=len(state.labels),
            unmatched=feed.unmatched,
            expired=len(state.queries.expired),
            pending_until=pending,
            short_of_votes_until=short,
            accuracy=state.accuracy(),
            drifts=state.drifts,
            changes=state.timeline.changes,
            votes=crowd.votes,
            agreement=crowd.agreement,
            agreement_alpha=crowd.alpha,
            annotators=[each._asdict() for each in crowd.annotators],
        )
    with index.writing():
        index.places.keep_summary(
            NAME, _basis(feed.classes, feed.renamed), summary.model_dump_json().encode()
        )
        for topic, record in latest.items():
            index.places.mark(topic, record)
    return summary


def current_summary(bus: Bus, index: Index, scheme: Scheme, progress: Progress | None = None) -> LabelSummary:
    """It covers everything that has been committed by now."""
    ends = {topic: bus.ends(topic)[0] for topic in (Topic.QUERIES, Topic.LABELS)}
    basis, patience = _basis(scheme.classes, scheme.renamed), Timer(WAIT_SECONDS)
    while stored := index.places.summary(NAME, basis):
        summary = LabelSummary.model_validate_json(stored)
        if all(summary.positions[topic] >= end for topic, end in ends.items()):
            return summary
        if patience.expired or time.time() - summary.time > YOUNG_SECONDS:
            break
        time.sleep(0.02)
    if progress:
        progress("Reading the labels", 0, 0)
    with closing(LabelFeed(bus, scheme.classes, renamed=scheme.renamed)) as feed:
        feed.catch_up()
        return keep_summary(index, feed)


def _basis(classes: tuple[str, ...], renamed: dict[str, str]) -> str:
    """Another version may draw other conclusions from the same log."""
    return repr((metadata.version("altext"), list(LabelSummary.model_fields), classes, renamed))
