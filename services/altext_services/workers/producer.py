"""Replays a source: its texts go to `reviews`, and its own labels to `truth`."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from pydantic_core import from_json

from altext.errors import AltextError
from altext.messages import MAX_NAME_CHARACTERS, OwnLabel, Review
from altext.results.layout import meta_of
from altext.sources import Row, Source
from altext.sources.spool import encoded
from altext.sources.table import as_text
from altext_services.bus.contract import Bus, Outgoing, Topic, Transaction
from altext_services.project.checkpoints import PRODUCER, Checkpoints, ProducerCheckpoint
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.runtime.metrics import ProducerMetrics
from altext_services.timer import Timer
from altext_services.workers.batches import arriving, paced

log = logging.getLogger(__name__)


class Producer:
    def __init__(
        self, bus: Bus, source: Source, rate: float | None, metrics: ProducerMetrics, stop: threading.Event
    ) -> None:
        self._bus = bus
        self._source = source
        self._rate = rate
        self._metrics = metrics
        self._stop = stop
        # A pipe cannot be read again, so these outlive a failure of the bus.
        self._batches: Iterator[list[Row]] | None = None
        self._in_doubt: list[Row] = []
        self._sent = 0

    def run(self) -> None:
        keep_trying("producer", self._send_the_rest, self._stop)

    def _send_the_rest(self) -> None:
        source = self._source
        with closing(self._bus.writer(PRODUCER + source.digest)) as writer:
            place = Checkpoints(self._bus).get(writer.name, ProducerCheckpoint)
            if self._batches is None:
                self._resume(place)
                rows = arriving(source) if source.live else islice(source, place.sent, None)
                self._batches, self._sent = paced(rows, self._rate, self._stop), place.sent
            self._describe_source(place)
            self._confirm(place.sent)
            partitions = len(self._bus.ends(Topic.REVIEWS))
            progress, quiet = Timer(5), Timer(3)
            for batch in chain([self._in_doubt], self._batches):
                health.beat()
                if not batch:
                    # A producer with nothing to send must still notice that the broker has gone.
                    if quiet.lap():
                        self._bus.ends(Topic.REVIEWS)
                    continue
                self._in_doubt = batch
                records = [
                    record
                    for number, row in enumerate(batch, place.sent)
                    for record in self._records(row, number % partitions)
                ]
                place.sent += len(batch)
                self._bus.commit(Transaction(writer, records, place.encode()))
                self._confirm(place.sent)
                if not source.live and place.sent >= len(source):
                    break
                if progress.lap():
                    log.info("Sent %d%s reviews", place.sent, "" if source.live else f" of {len(source)}")
            log.info("%d reviews of %s are on the bus", place.sent, source.name)

    def _confirm(self, sent: int) -> None:
        self._metrics.reviews.inc(sent - self._sent)
        self._in_doubt, self._sent = self._in_doubt[sent - self._sent :], sent

    def _records(self, row: Row, partition: int) -> Iterator[Outgoing]:
        columns = self._source.columns
        time = (row.meta or {}).get(columns.time or "")
        if type(time) not in (int, float):
            time = as_text(time).strip()[:MAX_NAME_CHARACTERS] or None
        review = Review(text=row.text, id=row.id, time=time, meta=meta_of(row, self._source))
        yield Outgoing(Topic.REVIEWS, partition, review.encode())
        if row.label is not None or as_text(row.label_cell).strip():
            cells = {columns.label: row.label_cell}
            own = None if cells == {"label": row.label} else from_json(encoded(cells))
            yield Outgoing(Topic.TRUTH, 0, OwnLabel(id=row.id, label=row.label, cells=own).encode())

    def _describe_source(self, place: ProducerCheckpoint) -> None:
        source = self._source
        place.shuffle_seed, place.label_map = source.shuffle_seed, source.settings.label_map
        place.columns = source.columns.text.lower(), (source.columns.label or "").lower()
        place.path = path_of(source)

    def _resume(self, place: ProducerCheckpoint) -> None:
        if not place.sent:
            return
        source, now = self._source, ProducerCheckpoint()
        self._describe_source(now)
        have = f"This project has {place.sent} reviews of {source.name}"
        if place.shuffle_seed != now.shuffle_seed:
            flags = "no --shuffle" if place.shuffle_seed is None else f"--shuffle --seed {place.shuffle_seed}"
            raise AltextError(
                f"{have} in another order. To go on, use {flags}; to start afresh, use another --project."
            )
        text, label = place.columns
        # Older checkpoints say 'label' for a file that was sent without labels.
        unstated = place.path is None and label == "label" and not source.columns.named(label)
        if text != now.columns[0] or (label != now.columns[1] and not unstated):
            raise AltextError(
                f"{have}, with texts from the column {text!r} and labels from {label or 'none'!r}. "
                "To read other columns, use another --project."
            )
        if place.label_map != now.label_map:
            flag = f"--label-map {place.label_map}" if place.label_map else "no --label-map"
            raise AltextError(f"{have}, read with {flag}. To change that, use another --project.")
        log.info("%s; they are not sent again", have)


def path_of(source: Source) -> str:
    path = Path(source.name)
    return str(path.resolve()).encode(errors="replace").decode() if path.exists() else ""
