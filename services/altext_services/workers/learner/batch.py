"""One micro-batch: from records on `reviews` to predictions, queries and rejects in their outboxes."""

import time
from zlib import crc32

from altext.messages import BadRecord, PredictionRecord, Review
from altext.model.model import by_class
from altext.stream.learner import StreamLearner
from altext.text.documents import LARGEST_BATCH
from altext_services.bus.contract import Bus, Record, Topic
from altext_services.bus.records import reject
from altext_services.project.label_feed import LabelFeed
from altext_services.workers.learner.partitions import HeldPartitions

# A flood of bad labels is rejected over many commits, since one would outlast its transaction.
REJECT_BYTES = 1_000_000


class Batch:
    def __init__(self, bus: Bus, claims: HeldPartitions) -> None:
        self._bus = bus
        self._claims = claims.held
        self.predicted = 0
        self.close_reads = 0
        self.asked: set[str] = set()

    def answer(self, records: list[Record], learner: StreamLearner) -> None:
        readable, reviews = [], []
        for record in records:
            try:
                reviews.append(Review.decode(record.value))
                readable.append(record)
            except BadRecord as error:
                refused = reject(self._bus, Topic.REVIEWS, record, error)
                self._claims[record.partition].outbox.add_reject(Topic.REVIEWS, refused)
        for start in range(0, len(reviews), LARGEST_BATCH):
            part = slice(start, start + LARGEST_BATCH)
            self._decide(readable[part], reviews[part], learner)

    def reject_bad_labels(self, feed: LabelFeed) -> None:
        """Every learner sees them, so the owner of partition 0 speaks for all."""
        if first := self._claims.get(0):
            for topic, refused in feed.bad_records:
                if first.outbox.reject_bytes > REJECT_BYTES:
                    break
                if refused.offset >= first.place.checked.get(topic, 0):
                    first.place.checked[topic] = refused.offset + 1
                    first.outbox.add_reject(topic, refused)

    def _follows(self, text_id: str) -> bool:
        """Every replica sees each dispute, so texts are dealt out to partitions and only one pays."""
        partitions = max(claim.place.opened_among for claim in self._claims.values())
        return crc32(text_id.encode()) % partitions in self._claims

    def _decide(self, records: list[Record], reviews: list[Review], learner: StreamLearner) -> None:
        claims = [self._claims[record.partition] for record in records]
        ids = [each.id_at(at.partition, at.offset) for each, at in zip(reviews, records, strict=True)]
        texts, ledgers = [review.text for review in reviews], [claim.ledger for claim in claims]
        learner.voting.follows = self._follows
        decisions = learner.decide(texts, ledgers, ids, time.time())
        for row, query in decisions.further:
            claims[row].outbox.add_query(query)
        queries = dict(decisions.asks)
        rows = by_class(decisions.classes, decisions.probabilities)
        read_closely = decisions.read_closely.tolist()
        for row, (record, review, claim) in enumerate(zip(records, reviews, claims, strict=True)):
            prediction = PredictionRecord(
                id=ids[row],
                label=decisions.labels[row],
                probabilities=rows[row],
                queried=row in queries,
                meta=review.meta,
            )
            claim.outbox.add_prediction(prediction, record, read_closely[row])
            claim.place.predictions += 1
            claim.place.close_reads += read_closely[row]
            if prediction.queried:
                claim.outbox.add_query(queries[row])
                self.asked.add(queries[row].id)
        for claim in self._claims.values():
            claim.place.stable_after = learner.state.timeline.changes if learner.stability.stable else None
        self.predicted += len(records)
        self.close_reads += sum(read_closely)
