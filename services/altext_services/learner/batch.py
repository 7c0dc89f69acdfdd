"""One micro-batch: from records on `reviews` to predictions, queries and rejects in their outboxes."""

import logging
import time
from collections import Counter

from altext.messages import BadRecord, Prediction, Query, Reject, Review
from altext.stream.learner import Learner
from altext.stream.pacing import LARGEST_BATCH
from altext_services.bus.contract import Bus, Record, Topic
from altext_services.label_feed import LabelFeed
from altext_services.learner.claims import Claim, Claims
from altext_services.metrics import LearnerMetrics
from altext_services.reading import reject

log = logging.getLogger(__name__)


class Batch:
    def __init__(self, bus: Bus, claims: Claims) -> None:
        self._bus = bus
        self._claims = claims.held
        self._prediction_partitions = claims.prediction_partitions
        self._rejects: list[tuple[Topic, Reject]] = []
        self._labels: Counter[str | None] = Counter()
        self.predicted: list[Record] = []
        self.queries: list[Query] = []
        self.close_reads = 0

    def answer(self, records: list[Record], learner: Learner) -> None:
        reviews = []
        for record in records:
            try:
                reviews.append(Review.decode(record.value))
                self.predicted.append(record)
            except BadRecord as error:
                refused = reject(self._bus, Topic.REVIEWS, record, error)
                self._reject(self._claims[record.partition], Topic.REVIEWS, refused)
        for start in range(0, len(reviews), LARGEST_BATCH):
            part = slice(start, start + LARGEST_BATCH)
            self._decide(self.predicted[part], reviews[part], learner)

    def reject_bad_labels(self, feed: LabelFeed) -> None:
        """Every learner sees them, so the owner of partition 0 speaks for all."""
        if first := self._claims.get(0):
            for topic, refused in feed.bad_records:
                if refused.offset >= first.place.checked.get(topic, 0):
                    first.place.checked[topic] = refused.offset + 1
                    self._reject(first, topic, refused)
            feed.bad_records.clear()

    def report(self, metrics: LearnerMetrics) -> None:
        """Call this after the commit, so that only what happened is counted."""
        now = time.time()
        metrics.reviews.inc(len(self.predicted))
        metrics.close_reads.inc(self.close_reads)
        for label, count in self._labels.items():
            metrics.predictions.labels(label or "").inc(count)
        for query in self.queries:
            metrics.queries.labels(query.reason).inc()
        for record in self.predicted:
            metrics.latency.observe(max(0.0, now - record.time))
        for topic, _ in self._rejects:
            metrics.rejects.labels(topic).inc()
        if self._rejects:
            _, first = self._rejects[0]
            log.warning(
                "Rejected %d record(s), the first at %s partition %d offset %d: %r",
                *(len(self._rejects), first.topic, first.partition, first.offset, first.reason),
            )

    def _reject(self, claim: Claim, topic: Topic, refused: Reject) -> None:
        claim.send(Topic.REJECTS, refused)
        self._rejects.append((topic, refused))

    def _decide(self, records: list[Record], reviews: list[Review], learner: Learner) -> None:
        claims = [self._claims[record.partition] for record in records]
        decisions = learner.decide([review.text for review in reviews], [claim.ledger for claim in claims])
        asks = {ask.row: ask for ask in decisions.asks}
        rows = decisions.probabilities.astype(float).round(6).tolist()
        for row, (record, review, claim) in enumerate(zip(records, reviews, claims, strict=True)):
            prediction = Prediction(
                id=review.id or f"{record.partition}-{record.offset}",
                label=decisions.labels[row],
                probabilities=dict(zip(decisions.classes, rows[row], strict=True)),
                queried=row in asks,
                meta=review.meta,
            )
            claim.send(Topic.PREDICTIONS, prediction, record.partition % self._prediction_partitions)
            claim.place.predictions += 1
            if prediction.queried:
                query = Query(
                    id=asks[row].text_id,
                    review=prediction.id,
                    text=review.text,
                    reason=asks[row].reason,
                    label=prediction.label,
                    probabilities=prediction.probabilities,
                )
                claim.send(Topic.QUERIES, query)
                self.queries.append(query)
        self._labels.update(decisions.labels)
        self.close_reads += int(decisions.read_closely.sum())
