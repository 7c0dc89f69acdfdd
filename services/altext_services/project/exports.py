"""A project's labels, predictions and rejects as rows, with the user's own cells beside them."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from pydantic_core import from_json

from altext.errors import AltextError
from altext.messages import BadRecord, Label, OwnLabel, PredictionRecord, Query, Reject, Review
from altext.results.layout import (
    ExportEntry,
    Predict,
    beside,
    by_model,
    by_person,
    by_vote,
    predicted_rows,
    result_row,
)
from altext.sources.inputs import digest_of
from altext.sources.spool import encoded
from altext.sources.table import Cells
from altext.text.identity import text_id
from altext_services.bus.contract import Bus, Topic
from altext_services.bus.records import readable
from altext_services.project.checkpoints import PRODUCER, SEEDS, Checkpoints, ProducerCheckpoint
from altext_services.project.label_feed import read_state

REJECT_COLUMNS = ("id", "text", *Reject.model_fields)
FILE_ROW = re.compile(r"([0-9a-f]{16}|imdb|rotten-tomatoes):(\d{1,18})")
BATCH = 500
SCHEMA = """
CREATE TABLE reviews (id, file, row, partition, text, meta);
CREATE TABLE truth (id PRIMARY KEY, cells) WITHOUT ROWID;
CREATE TABLE predictions (id, partition, verdict);
CREATE INDEX by_review ON predictions (id, partition);
"""


class Exports:
    """The log is joined and sorted in a temporary database, so its size does not matter."""

    def __init__(self, bus: Bus, progress: Callable[[str, int, int], None]) -> None:
        self._bus = bus
        self._progress = progress

    def labels(self) -> Iterator[Cells]:
        """Each labelled text once, with the cells of its first review, and its votes if any has several."""
        state = read_state(self._bus, Checkpoints(self._bus))
        waiting, with_votes = dict(state.labels), state.crowd().compared > 0
        # Seed labels have no review, and old reviews may have left the log.
        messages: Iterator[Label | Query] = chain(
            readable(self._bus.records(Topic.LABELS), Label),
            readable(self._bus.records(Topic.QUERIES), Query),
        )
        others = (ExportEntry(None, message.text, {}) for message in messages if message.text)
        for entry in chain((entry for entry, _ in self._reviews()), others):
            if label := waiting.pop(key := text_id(entry.text), None):
                yield result_row(entry, by_vote(label, state.votes(key)) if with_votes else by_person(label))
            if not waiting:
                break

    def predictions(self, predict: Predict) -> Iterator[Cells]:
        labels = read_state(self._bus, Checkpoints(self._bus)).labels
        return predicted_rows((entry for entry, _ in self._reviews()), predict, labels)

    def streamed(self) -> Iterator[Cells]:
        return (result_row(entry, verdict) for entry, verdict in self._reviews(streamed=True) if verdict)

    def rejects(self) -> Iterator[Cells]:
        for reject in readable(self._bus.records(Topic.REJECTS), Reject):
            record = {}
            with suppress(ValueError, TypeError):
                record = dict(from_json(reject.record or "", allow_partial="trailing-strings"))
            meta = record.get("meta")
            own = dict(meta) if isinstance(meta, dict) else {}
            ours = {"id": own.pop("id", record.get("id")), "text": record.get("text")} | reject.model_dump()
            yield beside(ours, own)

    def _reviews(self, *, streamed: bool = False) -> Iterator[tuple[ExportEntry, Cells | None]]:
        """Each file's in the file's order, however they were shuffled; any others as they were written."""
        try:
            with closing(sqlite3.connect("")) as db:
                db.executescript(SCHEMA)
                total = db.executemany("INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?)", self._read()).rowcount
                truths = readable(self._bus.records(Topic.TRUTH), OwnLabel)
                cells = ((each.id, encoded(each.cells or {"label": each.label})) for each in truths)
                db.executemany("INSERT OR REPLACE INTO truth VALUES (?, ?)", cells)
                if streamed:
                    db.executemany("INSERT INTO predictions VALUES (?, ?, ?)", self._read_predictions())
                query = """
                    SELECT id, partition, text, meta, cells FROM reviews LEFT JOIN truth USING (id)
                    ORDER BY file, row, reviews.rowid"""
                for done, (review, partition, text, meta, label) in enumerate(db.execute(query)):
                    if not done % BATCH:
                        self._progress("Exporting", done, total)
                    own = beside(from_json(label or "{}"), from_json(meta))
                    yield (
                        ExportEntry(review, text, own),
                        _take_verdict(db, review, partition) if streamed else None,
                    )
        except sqlite3.Error as error:
            raise AltextError(
                f"Cannot sort the reviews in the temporary folder: {error}. Set TMPDIR."
            ) from None

    def _read(self) -> Iterator[tuple[object, ...]]:
        files: dict[str, float] = {}
        for count, record in enumerate(self._bus.records(Topic.REVIEWS)):
            if not count % BATCH:
                self._progress("Reading the log", count, 0)
            with suppress(BadRecord):
                review = Review.decode(record.value)
                name = review.id_at(record.partition, record.offset)
                row = FILE_ROW.fullmatch(name)
                place = (
                    (files.setdefault(row[1], record.time + count / 1e6), int(row[2]))
                    if row
                    else (record.time, 0)
                )
                time = {} if row or review.time is None else {"time": review.time}
                yield name, *place, record.partition, review.text, encoded(time | (review.meta or {}))

    def _read_predictions(self) -> Iterator[tuple[object, ...]]:
        for record in self._bus.records(Topic.PREDICTIONS):
            for made in readable([record], PredictionRecord):
                verdict = by_model(made.label, made.probabilities.get(made.label or ""))
                yield made.id, record.partition, encoded(verdict | {"queried": made.queried})


def _take_verdict(db: sqlite3.Connection, review: str, partition: int) -> Cells | None:
    """Ids may repeat. Within a partition, reviews and predictions are in the same order."""
    query = "SELECT rowid, verdict FROM predictions WHERE id = ? ORDER BY partition != ?, rowid LIMIT 1"
    if not (found := db.execute(query, (review, partition)).fetchone()):
        return None
    db.execute("DELETE FROM predictions WHERE rowid = ?", found[:1])
    verdict: Cells = from_json(found[1])
    return verdict


def inputs_of(bus: Bus, output: Path) -> list[str | Path | None]:
    """The files that a project was read from. `output` is among them if one was moved or copied there."""
    checkpoints = Checkpoints(bus)
    writers = [name for name in bus.checkpoints() if name.startswith((PRODUCER, SEEDS))]
    inputs: list[str | Path | None] = [checkpoints.get(name, ProducerCheckpoint).path for name in writers]
    with suppress(OSError):
        if output.is_file() and digest_of(output) in (name.partition("-")[2] for name in writers):
            inputs.append(output)
    return inputs
