"""The one thread that writes for the page, and keeps its state up to date."""

import gc
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus

from altext.errors import AltextError
from altext.labels.classes import BadChange, Scheme
from altext.labels.state import ProjectState
from altext_services.bus.contract import Bus, BusError, Outgoing, Transaction, Writer
from altext_services.project.checkpoints import WEB, Checkpoint, Checkpoints, change_scheme
from altext_services.project.label_feed import LabelFeed
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.timer import Timer
from altext_services.web.labeling.history import History
from altext_services.web.refusal import Refusal

POLL_SECONDS = 0.05
PATIENCE_SECONDS = 30
STARTING_SECONDS = 2
COMMIT_RECORDS = 2000
COMMIT_BYTES = 8_000_000


class WebCheckpoint(Checkpoint):
    epoch: int = 0
    """Rises with each web process, so that the one before can tell that it has been replaced."""


@dataclass(frozen=True)
class Facts:
    """What the log adds up to under one list of classes."""

    scheme: Scheme
    feed: LabelFeed
    history: History

    @property
    def state(self) -> ProjectState:
        return self.feed.state

    @property
    def classes(self) -> tuple[str, ...]:
        return self.scheme.all_classes(self.state.timeline.classes)


@dataclass
class _Job:
    records: Sequence[Outgoing] = ()
    change: Callable[[Scheme], Scheme] | None = None
    catch_up: bool = False
    done: Future[None] = field(default_factory=Future)


class LabelWriter:
    def __init__(self, stop: threading.Event) -> None:
        self.trouble: str | None = None
        """Why nothing can be saved just now."""
        self.ready = threading.Event()
        self._stop = stop
        self._lock = threading.RLock()
        self._facts: Facts | None = None
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._own: WebCheckpoint | None = None
        self._recheck = threading.Event()

    @contextmanager
    def facts(self) -> Iterator[Facts]:
        """They stand still until the block ends, so keep it short and write nothing in it."""
        if not self.ready.wait(STARTING_SECONDS):
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The project's labels are still being read.")
        with self._lock:
            assert self._facts
            yield self._facts

    def write(self, records: Sequence[Outgoing]) -> None:
        """Returns once the bus has the records, and the facts show them."""
        self._wait_for(_Job(records))

    def catch_up(self) -> None:
        """Returns once the facts show all that other processes have committed by now."""
        self._wait_for(_Job(catch_up=True))

    def change_scheme(self, change: Callable[[Scheme], Scheme]) -> None:
        self._wait_for(_Job(change=change))

    def notice(self, checkpoints: Checkpoints) -> None:
        """Act on what other processes have stored."""
        if self._own and checkpoints.get(WEB, WebCheckpoint).epoch > self._own.epoch:
            raise AltextError("A newer web process has taken over this project. Nothing is lost.")
        if self._facts and checkpoints.scheme != self._facts.scheme:
            self._recheck.set()

    def run(self, bus: Bus) -> None:
        try:
            keep_trying("web page", lambda: self._serve(bus), self._stop)
        finally:
            self._give_up([], "The server is stopping.")

    def _wait_for(self, job: _Job) -> None:
        if self.trouble:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, self.trouble)
        self._jobs.put(job)
        try:
            job.done.result(PATIENCE_SECONDS)
        except TimeoutError:
            job.done.cancel()
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The bus has not confirmed this yet.") from None

    def _serve(self, bus: Bus) -> None:
        health.beat("is reading the labels")
        jobs: list[_Job] = []
        expiry = Timer(1, expired=True)
        try:
            with closing(bus.writer(WEB)) as writer, ExitStack() as reading:
                checkpoints = Checkpoints(bus)
                self.notice(checkpoints)
                own = self._own or WebCheckpoint(epoch=checkpoints.get(WEB, WebCheckpoint).epoch + 1)
                bus.commit(Transaction(writer, [], own.encode()))
                self._own = own
                facts = self._read_afresh(bus, checkpoints.scheme, reading)
                self.trouble = None
                self.ready.set()
                while not self._stop.is_set():
                    health.beat()
                    jobs = self._take_jobs()
                    self._do(jobs, bus, writer, own, facts)
                    if self._recheck.is_set():
                        self._recheck.clear()
                        facts = self._follow_scheme(bus, facts, reading)
                    if expiry.lap():
                        with self._lock:
                            facts.state.queries.expire(time.time())
                    for job in jobs:
                        if not job.done.done():
                            job.done.set_result(None)
        except (BusError, AltextError) as error:
            self._give_up(jobs, f"The bus has failed: {error}")
            raise

    def _take_jobs(self) -> list[_Job]:
        """All that wait share one commit."""
        jobs: list[_Job] = []
        records = size = 0
        with suppress(queue.Empty):
            while records < COMMIT_RECORDS and size < COMMIT_BYTES:
                job = self._jobs.get(block=not jobs, timeout=POLL_SECONDS)
                if job.done.set_running_or_notify_cancel():
                    jobs.append(job)
                    records += len(job.records)
                    size += sum(len(record.value) for record in job.records)
        return jobs

    def _do(self, jobs: list[_Job], bus: Bus, writer: Writer, own: WebCheckpoint, facts: Facts) -> None:
        if records := [record for job in jobs for record in job.records]:
            bus.commit(Transaction(writer, records, own.encode()))
            facts.feed.catch_up({record.topic for record in records})
        if any(job.catch_up for job in jobs):
            facts.feed.catch_up()
            self._recheck.set()
        facts.feed.follow()
        for job in jobs:
            if job.change:
                try:
                    change_scheme(bus, job.change)
                    self._recheck.set()
                except BadChange as error:
                    job.done.set_exception(Refusal(HTTPStatus.CONFLICT, str(error)))

    def _follow_scheme(self, bus: Bus, facts: Facts, reading: ExitStack) -> Facts:
        scheme = Checkpoints(bus).scheme
        if not facts.feed.fits(scheme):
            return self._read_afresh(bus, scheme, reading)
        return self._publish(Facts(scheme, facts.feed, facts.history))

    def _read_afresh(self, bus: Bus, scheme: Scheme, reading: ExitStack) -> Facts:
        """The facts from before are served until these are whole."""
        reading.close()
        history = History()
        feed = LabelFeed(bus, scheme.classes, renamed=scheme.renamed, lock=self._lock, watch=history.note)
        reading.callback(feed.close)
        feed.catch_up()
        feed.state.queries.expire(time.time())
        # A large state would hold every request up, each time that the collector walked it.
        gc.freeze()
        return self._publish(Facts(scheme, feed, history))

    def _publish(self, facts: Facts) -> Facts:
        with self._lock:
            self._facts = facts
        return facts

    def _give_up(self, jobs: list[_Job], trouble: str) -> None:
        self.trouble = trouble
        for job in [*jobs, *(job for taken in iter(self._take_jobs, []) for job in taken)]:
            if not job.done.done():
                job.done.set_exception(Refusal(HTTPStatus.SERVICE_UNAVAILABLE, trouble))
