"""Deals out cards, and takes labels. The label writer's lock guards the leases too."""

import time
import uuid
from collections.abc import Callable, Sequence
from http import HTTPStatus

from altext.labels.queries import StandingQuery
from altext.labels.state import ProjectState
from altext.messages import Label
from altext.settings import MAX_CLASSES
from altext.text.identity import text_id
from altext_services.bus.contract import Outgoing, Topic
from altext_services.project.index import Index
from altext_services.timer import Timer
from altext_services.web.labeling.label_writer import Facts, LabelWriter
from altext_services.web.labeling.leases import Lease, Leases
from altext_services.web.refusal import Refusal
from altext_services.web.shapes import LEASE_SECONDS, Card, Cards, Claim, Guess, Standing

QUOTED_CLASSES = 20
# Others may take what was restocked, so it can need several tries.
RESTOCK_SECONDS = 10


class Assignments:
    def __init__(self, label_writer: LabelWriter, index: Index) -> None:
        self._label_writer, self._index = label_writer, index
        self._leases = Leases()
        self.restock: Callable[[int], bool] = lambda wanted: False
        """Where queries can be had on demand: makes this many free, and says whether that is so."""

    def claim(self, claim: Claim) -> Cards:
        holder = claim.holder or uuid.uuid4().hex
        lease = Lease(claim.annotator, time.monotonic() + claim.seconds)
        keep = dict.fromkeys(claim.keep)
        with self._label_writer.facts() as facts:
            self._leases.expire(time.monotonic())
            self._leases.release_all(holder, but=keep)
            kept = [
                _card(facts.state, facts.state.queries.standing[key], claim.guess)
                for key in keep
                if self._take(facts.state, key, holder, lease)
            ]
        dealt: dict[str, Card] = {}
        patience = Timer(RESTOCK_SECONDS)
        while True:
            with self._label_writer.facts() as facts:
                queue = facts.state.queue_for(claim.annotator)
                for request in queue:
                    if len(dealt) == claim.count:
                        break
                    key = request.id
                    if key not in keep and key not in dealt and self._take(facts.state, key, holder, lease):
                        dealt[key] = _card(facts.state, request, claim.guess)
            missing = claim.count - len(dealt)
            if not missing or patience.expired or not self.restock(missing):
                return Cards(queries=list(dealt.values()), kept=kept, waiting=len(queue))

    def look(self, limit: int, *, guess: bool) -> Cards:
        """The open queries, whoever holds them."""
        with self._label_writer.facts() as facts:
            queue = facts.state.queries.by_usefulness()
            return Cards(
                queries=[_card(facts.state, each, guess) for each in queue[:limit]], waiting=len(queue)
            )

    def occupancy(self) -> tuple[int, int, int]:
        """Unanswered queries that nobody holds, cards that somebody does, and how many people hold them."""
        with self._label_writer.facts() as facts:
            self._leases.expire(time.monotonic())
            pending = facts.state.pending
            return sum(key not in self._leases for key in pending), len(self._leases), self._leases.people

    def label(self, messages: Sequence[Label], holder: str | None = None) -> list[Standing]:
        """All are saved, or none."""
        keys = [text_id(message.text) if message.text else str(message.id) for message in messages]
        with self._label_writer.facts() as facts:
            _check_classes(facts, messages)
            records = [
                Outgoing(Topic.LABELS, 0, self._addressed(facts.state, key, message).encode())
                for key, message in zip(keys, messages, strict=True)
            ]
            for key, message in zip(keys, messages, strict=True):
                # Before the query opens again, or somebody else could get it first.
                if message.retract and holder and (request := facts.state.queries.standing.get(key)):
                    lease = Lease(message.annotator, time.monotonic() + LEASE_SECONDS)
                    self._leases.take(key, holder, lease, request.votes)
        self._label_writer.write(records)
        with self._label_writer.facts() as facts:
            state = facts.state
            for key, message in zip(keys, messages, strict=True):
                if message.annotator in state.annotations(key):
                    self._leases.release(key, message.annotator)
            return [
                Standing(id=key, label=state.labels.get(key), votes=dict(state.annotations(key)))
                for key in keys
            ]

    def _take(self, state: ProjectState, key: str, holder: str, lease: Lease) -> bool:
        if not state.wants_vote_from(key, lease.annotator):
            return False
        return self._leases.take(
            key, holder, lease, state.queries.standing[key].votes - len(state.annotations(key))
        )

    def _addressed(self, state: ProjectState, key: str, message: Label) -> Label:
        """A label for a text that nobody has asked about must bring the text along."""
        if message.id not in (None, key):
            raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "The id is not that of the text; give only one.")
        if message.text or key in state.queries.standing:
            return message
        text = state.text(key) or ((found := self._index.texts.get(key)) and found.text)
        if not text:
            raise Refusal(HTTPStatus.NOT_FOUND, f"No query or review of this project has the id {key!r}.")
        return message.model_copy(update={"id": None, "text": text})


def _check_classes(facts: Facts, messages: Sequence[Label]) -> None:
    classes = facts.classes
    named = facts.scheme.with_current_names(
        message.label for message in messages if message.label is not None
    )
    new = [name for name in named if name not in classes]
    if new and facts.scheme.classes:
        listed = ", ".join(classes[:QUOTED_CLASSES]) + ", …" * (len(classes) > QUOTED_CLASSES)
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, f"“{new[0]}” is not one of the classes: {listed}.")
    if new and len(classes) + len(new) > MAX_CLASSES:
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, f"A project has at most {MAX_CLASSES} classes.")


def _card(state: ProjectState, request: StandingQuery, with_guess: bool) -> Card:
    guess = None
    # Somebody who has seen the guess leans towards it, and an audit would then flatter the model.
    if with_guess and request.label is not None and request.reason != "audit":
        guess = Guess(label=request.label, probability=request.confidence)
    return Card(id=request.id, text=state.text(request.id), reason=request.reason, guess=guess)
