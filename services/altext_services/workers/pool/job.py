"""A round: rebuild the model, read the pool, commit one batch, and wait for its answers."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import accumulate

from pydantic import BaseModel

from altext.errors import AltextError
from altext.labels.classes import Scheme
from altext.labels.disputes import disputes
from altext.labels.state import ProjectState
from altext.messages import Query
from altext.model.model import Model
from altext.pool.ending import Ending
from altext.pool.selector import Selector, Taken
from altext.pool.shortlist import Shortlisted
from altext.text.encoder import Encoder
from altext_services.bus.contract import Bus, BusError, Fenced, Outgoing, Topic, Transaction
from altext_services.options import Settings
from altext_services.project.checkpoints import POOL, Checkpoint, Checkpoints
from altext_services.project.classes import settle_classes
from altext_services.project.current_model import CurrentModel
from altext_services.project.label_feed import LabelFeed
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.timer import Timer
from altext_services.workers.pool.reviews import PoolReviews, Progress

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
# A batch is one transaction, and Kafka gives that ten seconds.
MOST_BATCH_BYTES = 20_000_000


class PoolReport(BaseModel):
    reviews: int = 0
    """In the pool, asked about or not."""
    rounds: int = 0
    queries: int = 0
    further_votes: int = 0
    labels: int = 0
    """That the project held at the end."""
    stopped: str = "rounds"
    """rounds, dry, idle, or the name of a stopping rule."""


class PoolJob:
    def __init__(
        self,
        bus: Bus,
        encoder: Callable[[str], Encoder],
        settings: Settings,
        stop: threading.Event,
        progress: Progress = lambda step, done, total: None,
    ) -> None:
        self._bus, self._settings, self._stop = bus, settings, stop
        self._reviews = PoolReviews(bus, progress)
        strategy = settings.pool_strategy, settings.pool_strategy_settings
        self._selector = Selector(*strategy, first=settings.first_batch, seed=settings.seed)
        self._ending = Ending(settings.stop_when, settings.seed)
        # Picking gains nothing from the transformer, but a stopping rule should judge the model that is used.
        share = (settings.fixed_share or 0.0) if self._ending.judges_model else 0.0
        self._current = CurrentModel(settings.model_copy(update={"close_read": share}), encoder)
        self._rounds = settings.rounds or (None if settings.stop_when else 1)
        self._report = PoolReport()
        self._in_doubt: list[Query] = []
        self._awaited: set[str] = set()

    def run(self) -> PoolReport:
        keep_trying("pool job", self._serve, self._stop)
        return self._report

    def _serve(self) -> None:
        try:
            self._run_rounds()
        except Fenced:
            # Unlike a service, a job is not replaced by a newer one. It picks again.
            raise BusError("another pool job was writing its batch") from None

    def _run_rounds(self) -> None:
        if self._in_doubt:
            self._settle_doubt()
        while self._report.rounds != self._rounds and not self._stop.is_set():
            scheme = self._scheme()
            with closing(LabelFeed(self._bus, scheme.classes, renamed=scheme.renamed)) as feed:
                feed.catch_up()
                feed.state.queries.expire(time.time())
                stopped: str | None = "labels"
                if self._ending.room(feed.state):
                    stopped = self._await_answers(feed) or self._ask(feed)
                self._report.labels = len(feed.state.labels)
            if stopped:
                self._report.stopped = stopped
                return

    def _scheme(self) -> Scheme:
        """A job may name the classes of a project that has none. It never changes those that are stored."""
        checkpoints, given = Checkpoints(self._bus), self._settings.classes
        scheme = checkpoints.scheme
        if given and not scheme.classes:
            settle_classes(self._bus, checkpoints, self._settings)
            return Checkpoints(self._bus).scheme
        if not self._report.rounds and set(scheme.with_current_names(given)) - set(scheme.classes):
            raise AltextError(
                f"The project {self._bus.project!r} already has the classes {', '.join(scheme.classes)}. "
                "Leave --classes out, or change them with altext learn."
            )
        return scheme

    def _await_answers(self, feed: LabelFeed) -> str | None:
        idle, reminder = Timer(self._settings.exit_when_idle), Timer(60)
        while unanswered := (self._awaited & feed.state.pending) - feed.misanswered:
            health.beat()
            if self._stop.is_set() or idle.expired:
                return "idle"
            if feed.follow(POLL_SECONDS) and not unanswered <= feed.state.pending:
                idle.reset()
            if reminder.lap():
                log.info("Still waiting for %d answers", len(unanswered))
        return None

    def _ask(self, feed: LabelFeed) -> str | None:
        """Write one batch, or say why there will be none."""
        settings, state = self._settings, feed.state
        if not feed.fits(self._scheme()):
            # Classes were added or renamed during the wait, so the labels must be read again.
            return None
        model = self._current.trainer(self._bus, Checkpoints(self._bus)).model(state)
        if rule := self._ending.reached(model, state, self._reviews):
            return rule
        shortlist = self._selector.shortlist(model, Taken.of(state), self._reviews, settings.batch)
        self._report.reviews = self._reviews.count
        # Other pool jobs are fenced from here on, so the log then shows all that they will have asked.
        with closing(self._bus.writer(POOL)) as writer:
            feed.catch_up()
            if not (answers := int(min(settings.batch * settings.votes, self._ending.room(state)))):
                return "labels"
            if not (batch := self._batch(model, state, shortlist, answers)):
                # If others have taken the whole shortlist, the pool may still hold more.
                return None if shortlist else "dry"
            # A live learner has gone on asking meanwhile.
            feed.catch_up()
            batch = [query for query in batch if query.reason == "vote" or state.is_new(query.id)]
            records = _within_one_transaction([query.encode() for query in batch])
            self._in_doubt = batch[: len(records)]
            self._bus.commit(Transaction(writer, records, Checkpoint().encode()))
        self._count_batch()
        return None

    def _batch(
        self, model: Model, state: ProjectState, shortlist: list[Shortlisted], answers: int
    ) -> list[Query]:
        """Disputed labels get a further vote first, and the rest of the answers go to new reviews."""
        settings, now = self._settings, time.time()
        own = (request for request in state.queries.standing.values() if request.reason == "pool")
        disputed = disputes(state, own, settings.votes, settings.max_votes)[:answers]
        batch = [dispute.query(state, now, now + settings.expire_after) for dispute in disputed]
        answers -= len(batch)
        for query in self._selector.choose(
            model, Taken.of(state), shortlist, math.ceil(answers / settings.votes), now
        ):
            votes = min(settings.votes, answers)
            batch.append(query.model_copy(update={"votes": votes, "combine": settings.combine}))
            answers -= votes
        return batch

    def _settle_doubt(self) -> None:
        """A commit that failed may have been stored all the same, and must then not be paid for twice."""
        self._bus.writer(POOL).close()
        if self._in_doubt[0].encode() in (record.value for record in self._bus.records(Topic.QUERIES)):
            self._count_batch()
        self._in_doubt = []

    def _count_batch(self) -> None:
        batch, self._in_doubt, report = self._in_doubt, [], self._report
        if not batch:
            return
        self._awaited = {query.id for query in batch if query.reason == "pool"}
        report.rounds += 1
        report.queries += len(self._awaited)
        report.further_votes += len(batch) - len(self._awaited)
        log.info("Round %d: asked about %d of %d reviews", report.rounds, len(self._awaited), report.reviews)


def _within_one_transaction(values: Sequence[bytes]) -> list[Outgoing]:
    fitting = sum(size <= MOST_BATCH_BYTES for size in accumulate(map(len, values)))
    if fitting < len(values):
        log.warning("Only %d of these %d long reviews fit in one batch", fitting, len(values))
    return [Outgoing(Topic.QUERIES, 0, value) for value in values[:fitting]]
