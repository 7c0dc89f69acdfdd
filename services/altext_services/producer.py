"""Replays a source: its texts go to `reviews`, and its own labels to `truth`."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from altext.errors import AltextError
from altext.messages import Review, Truth
from altext.sources import Row, Source
from altext_services.bus.contract import Bus, Outgoing, Topic, Transaction
from altext_services.checkpoints import Checkpoints, ProducerCheckpoint
from altext_services.lifecycle import Timer, keep_trying
from altext_services.metrics import ProducerMetrics

log = logging.getLogger(__name__)

# The Kafka client buffers without limit, and a transaction must end well within its timeout.
BATCH_ROWS = 2000
BATCH_CHARACTERS = 4_000_000
TICK_SECONDS = 0.05


class Producer:
    def __init__(
        self, bus: Bus, source: Source, rate: float | None, metrics: ProducerMetrics, stop: threading.Event
    ) -> None:
        self._bus = bus
        self._source = source
        self._rate = rate
        self._metrics = metrics
        self._stop = stop

    def run(self) -> None:
        keep_trying("producer", self._send_the_rest, self._stop)

    def _send_the_rest(self) -> None:
        source = self._source
        with closing(self._bus.writer(f"producer-{source.digest}")) as writer:
            place = Checkpoints(self._bus).get(writer.name, ProducerCheckpoint)
            self._resume(place)
            partitions = len(self._bus.ends(Topic.REVIEWS))
            progress = Timer(5)
            for batch in self._paced(islice(source, place.sent, None)):
                records = []
                for number, row in enumerate(batch, place.sent):
                    review = Review(text=row.text, id=row.id, meta={"id": row.own_id} if row.own_id else None)
                    records.append(Outgoing(Topic.REVIEWS, number % partitions, review.encode()))
                    if row.label is not None:
                        records.append(Outgoing(Topic.TRUTH, 0, Truth(id=row.id, label=row.label).encode()))
                place.sent += len(batch)
                self._bus.commit(Transaction(writer, records, place.encode()))
                self._metrics.reviews.inc(len(batch))
                if progress.lap():
                    log.info("Sent %d of %d reviews", place.sent, len(source))
            log.info("%d reviews of %s are on the bus", place.sent, source.name)

    def _resume(self, place: ProducerCheckpoint) -> None:
        source = self._source
        if place.sent and place.shuffle_seed != source.shuffle_seed:
            flags = "no --shuffle" if place.shuffle_seed is None else f"--shuffle --seed {place.shuffle_seed}"
            raise AltextError(
                f"This project has {place.sent} reviews of {source.name} in another order. "
                f"To go on, use {flags}; to start afresh, use another --project."
            )
        if place.sent and place.columns != source.columns:
            text, label = place.columns
            raise AltextError(
                f"This project has {place.sent} reviews of {source.name}, with texts from the column "
                f"{text!r} and labels from {label!r}. To read other columns, use another --project."
            )
        if place.sent:
            log.info(
                "This project already has %d reviews of %s; they are not sent again", place.sent, source.name
            )
        place.shuffle_seed, place.columns = source.shuffle_seed, source.columns

    def _paced(self, rows: Iterator[Row]) -> Iterator[list[Row]]:
        """Batches, each given out when its rows are due."""
        started, taken = time.monotonic(), 0
        following = next(rows, None)
        while following and not self._stop.is_set():
            tick = time.monotonic()
            due = BATCH_ROWS if self._rate is None else 1 + int((tick - started) * self._rate) - taken
            batch: list[Row] = []
            characters = 0
            while following and len(batch) < min(due, BATCH_ROWS) and characters < BATCH_CHARACTERS:
                batch.append(following)
                characters += len(following.text)
                following = next(rows, None)
            if batch:
                taken += len(batch)
                yield batch
            if self._rate is not None and len(batch) == due:
                self._stop.wait(tick + TICK_SECONDS - time.monotonic())
