"""What a partition's next transaction holds, and what to count once it is committed."""

import logging
import time
from collections import Counter

from altext.messages import PredictionRecord, Query, Reject
from altext_services.bus.contract import Outgoing, Record, Topic
from altext_services.workers.learner.metrics import LearnerMetrics

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, prediction_partition: int) -> None:
        self._prediction_partition = prediction_partition
        self.records: list[Outgoing] = []
        self.queries: list[Query] = []
        self._rejects: list[tuple[Topic, Reject]] = []
        self._labels: list[str | None] = []
        self._arrivals: list[float] = []
        self._close_reads = 0
        self.reject_bytes = 0

    def add_prediction(self, prediction: PredictionRecord, review: Record, read_closely: bool) -> None:
        self.records.append(Outgoing(Topic.PREDICTIONS, self._prediction_partition, prediction.encode()))
        self._labels.append(prediction.label)
        self._arrivals.append(review.time)
        self._close_reads += read_closely

    def add_query(self, query: Query) -> None:
        self.records.append(Outgoing(Topic.QUERIES, 0, query.encode()))
        self.queries.append(query)

    def add_reject(self, topic: Topic, refused: Reject) -> None:
        self.records.append(Outgoing(Topic.REJECTS, 0, value := refused.encode()))
        self.reject_bytes += len(value)
        self._rejects.append((topic, refused))

    def emptied(self) -> "Outbox":
        return Outbox(self._prediction_partition)

    def report(self, metrics: LearnerMetrics) -> None:
        """Call this after the commit, so that only what happened is counted."""
        now = time.time()
        metrics.reviews.inc(len(self._labels))
        metrics.close_reads.inc(self._close_reads)
        for label, count in Counter(self._labels).items():
            metrics.predictions.labels(label or "").inc(count)
        for query in self.queries:
            metrics.queries.labels(query.reason).inc(query.cost)
        for arrival in self._arrivals:
            metrics.latency.observe(max(0.0, now - arrival))
        for topic, _ in self._rejects:
            metrics.rejects.labels(topic).inc()
        if self._rejects:
            _, first = self._rejects[0]
            log.warning(
                "Rejected %d record(s), the first at %s partition %d offset %d: %r",
                *(len(self._rejects), first.topic, first.partition, first.offset, first.reason),
            )
