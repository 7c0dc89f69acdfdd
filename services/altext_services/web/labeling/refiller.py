"""Keeps the queue of `altext label` from running dry.

A query is written only just before it is needed, so that it is the choice of the newest model. Where the
model has no choice ready, a review is drawn at random: a person never waits for it.
"""

import random
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from altext.labels.disputes import disputes
from altext.messages import Query
from altext_services.bus.contract import Outgoing, Topic
from altext_services.options import Settings
from altext_services.project.index import Index, Text
from altext_services.timer import Timer
from altext_services.web.labeling.assignments import Assignments
from altext_services.web.labeling.label_writer import LabelWriter
from altext_services.web.refusal import Refusal

POLL_SECONDS = 0.1
VOTING_SECONDS = 1
FEWEST_PICKS = 6
AUDIT_EVERY = 6
LABELS_BEFORE_AUDITS = 10
DRAWN = 50
# How long the first card may wait for the model's first choice.
FIRST_CHOICE_SECONDS = 3


class QueueRefiller:
    def __init__(
        self,
        label_writer: LabelWriter,
        index: Index,
        assignments: Assignments,
        settings: Settings,
        stop: threading.Event,
    ) -> None:
        self._label_writer, self._index, self._assignments, self._settings, self._stop = (
            label_writer,
            index,
            assignments,
            settings,
            stop,
        )
        self._rng = random.Random(settings.seed)
        self._lock = threading.Lock()
        self._picks: list[Query] = []
        self._audits: list[Query] = []
        self._stocked = threading.Event()
        self._first_choice = Timer(FIRST_CHOICE_SECONDS)
        self._used = 0
        self._dry_at: tuple[int, int] | None = None
        """The size of the index and of the history when nothing was left to ask about."""

    def wanted(self, *, is_newer: bool) -> int:
        """How many picks the model should make now."""
        size = FEWEST_PICKS + 2 * self._assignments.occupancy()[2]
        return size if is_newer or self._used >= size / 2 else 0

    def stock(self, picks: list[Query], audits: list[Query]) -> None:
        with self._lock:
            # An older model's choice is still better than chance.
            self._picks = [*picks, *self._picks[: 3 * len(picks)]]
            self._audits, self._used = audits, 0
        if picks:
            self._stocked.set()

    def run(self) -> None:
        """Keep a few queries free, for whoever answers them straight on the bus."""
        voting = Timer(VOTING_SECONDS if self._settings.votes > 1 else None)
        while not self._stop.wait(POLL_SECONDS):
            with suppress(Refusal):
                if self._stocked.is_set():
                    self._ask(0)
                if voting.lap():
                    self._ask_for_further_votes()

    def restock(self, wanted: int) -> bool:
        while not (self._first_choice.expired or self._stocked.wait(0.05)):
            pass
        return self._ask(wanted)

    def _ask(self, wanted: int) -> bool:
        with self._lock:
            free, _, people = self._assignments.occupancy()
            missing = max(wanted, 1 + people // 2) - free
            if queries := list(islice(self._unasked(), max(missing, 0))):
                own = {"time": time.time(), "priority": 1.0, "combine": self._settings.combine}
                values = (each.model_copy(update=own | {"votes": self._settings.votes}) for each in queries)
                # If the write fails, these are still to be asked about.
                self._dry_at = None
                self._write(values)
                self._used += len(queries)
            return free + len(queries) > 0

    def _ask_for_further_votes(self) -> None:
        settings = self._settings
        with self._label_writer.facts() as facts:
            state = facts.state
            found = disputes(state, state.queries.standing.values(), settings.votes, settings.max_votes)
            queries = [dispute.query(state, time.time(), None) for dispute in found[:DRAWN]]
        if queries:
            self._write(queries)

    def _write(self, queries: Iterable[Query]) -> None:
        self._label_writer.write([Outgoing(Topic.QUERIES, 0, query.encode()) for query in queries])

    def _unasked(self) -> Iterator[Query]:
        with self._label_writer.facts() as facts:
            asked, may_audit = facts.state.queries.count, len(facts.state.labels) >= LABELS_BEFORE_AUDITS
        taken: set[str] = set()
        audits = self._new(_popping(self._audits), taken)
        others = self._new(chain(_popping(self._picks), map(_unpredicted, self._any_texts())), taken)
        while True:
            is_audit = may_audit and (asked + len(taken)) % AUDIT_EVERY == 0
            if not (query := (is_audit and next(audits, None)) or next(others, None)):
                return
            yield query

    def _new(self, queries: Iterable[Query], taken: set[str]) -> Iterator[Query]:
        for query in queries:
            with self._label_writer.facts() as facts:
                is_new = query.id not in taken and facts.state.may_ask(query.id)
            if is_new:
                taken.add(query.id)
                yield query

    def _any_texts(self) -> Iterator[Text]:
        with self._label_writer.facts() as facts:
            sizes = len(self._index.texts), len(facts.history)
        if sizes != self._dry_at:
            yield from self._index.texts.sample(DRAWN, self._rng)
            # Near the end, chance no longer finds those that are left.
            yield from self._index.texts
            self._dry_at = sizes


def _popping(queries: list[Query]) -> Iterator[Query]:
    while queries:
        yield queries.pop(0)


def _unpredicted(text: Text) -> Query:
    return Query(id=text.key, review=text.review, text=text.text, reason="pool", label=None, probabilities={})
