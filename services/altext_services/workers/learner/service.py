"""The learner's loop: take new labels, decide on a batch of reviews, commit."""

import logging
import threading
import time
from contextlib import closing
from dataclasses import dataclass

from altext.stream.learner import StreamLearner
from altext.text.encoder import TextEncoder
from altext_services.bus.contract import Bus, BusError, Fenced, Membership, Topic
from altext_services.options import Settings
from altext_services.project.checkpoints import Checkpoints, partition_writer
from altext_services.project.classes import settle_classes
from altext_services.project.label_feed import ClassesChanged, LabelFeed
from altext_services.project.model_settings import settings_under
from altext_services.project.sample import LogSample
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.timer import Timer
from altext_services.workers.learner.batch import Batch
from altext_services.workers.learner.batch_sizer import BatchSizer
from altext_services.workers.learner.intake import adopt_input
from altext_services.workers.learner.metrics import LearnerMetrics
from altext_services.workers.learner.partitions import HeldPartition, HeldPartitions

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
# At its start it reads its labels closely for this long, which is enough if the vector cache has them.
STARTING_SECONDS = 3
# A commit has a fixed cost, so a slow stream is gathered for this long.
SHORTEST_CYCLE_SECONDS = 0.05
# How long reviews may wait for the sake of close reading. Nobody waits on a replay's single predictions.
LIVE_PATIENCE_SECONDS = 0.5
REPLAY_PATIENCE_SECONDS = 10.0
# A replay's batches are small for the sake of its queries. Its other outputs share a commit this often.
REPLAY_COMMIT_SECONDS = 1.0


@dataclass
class Effort:
    """What this process has done, start-up left out."""

    reviews: int = 0
    close_reads: int = 0
    cpu_seconds: float = 0.0

    @property
    def close_share(self) -> float:
        return self.close_reads / max(self.reviews, 1)

    @property
    def reviews_per_cpu_second(self) -> float:
        return self.reviews / self.cpu_seconds if self.cpu_seconds else 0.0


class LearnerService:
    def __init__(
        self,
        bus: Bus,
        encoder: TextEncoder,
        settings: Settings,
        metrics: LearnerMetrics,
        stop: threading.Event,
    ) -> None:
        self._bus = bus
        self._encoder = encoder
        self._settings = settings
        self._metrics = metrics
        self._stop = stop
        patience = REPLAY_PATIENCE_SECONDS if settings.wait_for_labels else LIVE_PATIENCE_SECONDS
        self._sizer = BatchSizer(settings.fixed_share, patience)
        self._idle = Timer(settings.exit_when_idle)
        self._progress = Timer(10)
        self._full_commit = Timer(REPLAY_COMMIT_SECONDS)
        self._effort = Effort()
        self._reject_check = Timer(30)
        self._finished = self._has_input = self._has_classes = False
        self.ready = threading.Event()
        """Set once the learner has caught up with the log and holds its partitions."""
        self.input_complete = threading.Event()
        """Set this to have the learner end when it has predicted every review on the bus."""

    def run(self) -> Effort:
        keep_trying("learner", self._join, self._stop)
        log.info(
            "The learner predicted %d reviews, %.0f for each CPU-second",
            *(self._effort.reviews, self._effort.reviews_per_cpu_second),
        )
        return self._effort

    @property
    def _running(self) -> bool:
        return not (self._finished or self._stop.is_set())

    def _join(self) -> None:
        health.beat("is connecting")
        # Only once, or two learners with different flags would overrule each other for ever.
        if not self._has_input:
            adopt_input(self._bus, self._settings)
            self._has_input = True
        self._input = self._bus.input
        with closing(self._bus.join()) as membership:
            while (partitions := membership.assigned()) is None:
                self._say_waiting()
                if self._stop.wait(0.02):
                    return
            # This aborts a dead predecessor's open transaction, which would hold up the reading below.
            for number in partitions:
                self._bus.writer(partition_writer(number)).close()
            while self._running:
                try:
                    self._serve(membership)
                except ClassesChanged:
                    log.info("The project's classes have changed, so the learner rebuilds its model")

    def _say_waiting(self) -> None:
        health.beat("is waiting for its partitions")
        if self._progress.lap():
            # This raises if the wait is for a broker that has gone.
            self._bus.ends(Topic.REVIEWS)
            log.info("Waiting for the broker to deal out the partitions")

    def _serve(self, membership: Membership) -> None:
        health.beat("is rebuilding its model")
        bus = self._bus
        # Only once, as with the input. From then on it follows whatever is stored.
        if not self._has_classes:
            settle_classes(bus, Checkpoints(bus), self._settings)
            self._has_classes = True
        checkpoints = Checkpoints(bus)
        scheme, checked = checkpoints.scheme, checkpoints.partition(0).checked
        with closing(LabelFeed(bus, scheme.classes, checked, renamed=scheme.renamed)) as feed:
            learner = self._resumed(feed, checkpoints)
            log.info(
                "The learner starts with %d labels and %d reviews",
                len(feed.state.labels),
                learner.reviews_seen,
            )
            self._idle.reset()
            while self._running:
                if partitions := membership.assigned():
                    try:
                        self._hold(partitions, membership, learner, feed)
                        continue
                    except Fenced as error:
                        log.info("The learner gave up its partitions: %s", error)
                self._stand_by(learner, feed, is_spare=partitions == frozenset())

    def _resumed(self, feed: LabelFeed, checkpoints: Checkpoints) -> StreamLearner:
        """The model is derived: from every label, and from the latest reviews that have been predicted."""
        feed.catch_up()
        settings, bus = self._settings, self._bus
        learner = StreamLearner(self._encoder, settings_under(checkpoints.scheme, settings), feed.state)
        # A replay with a fixed share has time for everything, and so decides as `simulate` does.
        learner.is_hurried = not settings.wait_for_labels or settings.fixed_share is None
        ends = {number: checkpoints.partition(number).position for number in bus.ends(Topic.REVIEWS)}
        if any(ends.values()):
            learner.resume(LogSample(is_file=False).texts(bus, ends))
        learner.stability.stable = checkpoints.say_stable(feed.state.timeline.changes)
        starting = Timer(STARTING_SECONDS)
        while learner.catch_up() and not starting.expired:
            pass
        return learner

    def _stand_by(self, learner: StreamLearner, feed: LabelFeed, *, is_spare: bool) -> None:
        """A spare is a learner that the group has no partition for. It keeps learning, ready to step in."""
        if is_spare:
            health.beat()
        else:
            self._say_waiting()
            self._idle.reset()
        self._take_labels(feed, POLL_SECONDS)
        learner.catch_up()
        self._forget_rejected(feed, None)
        self._metrics.show_learner(learner)
        self._finished = is_spare and self._idle.expired

    def _hold(
        self, partitions: frozenset[int], membership: Membership, learner: StreamLearner, feed: LabelFeed
    ) -> None:
        health.beat("is claiming its partitions")
        with closing(HeldPartitions(self._bus, partitions, self._settings.warm_up)) as claims:
            if self._bus.input != self._input:
                raise BusError("the project's input has changed")
            # The last owners are fenced now, so this brings in every query that they made.
            feed.catch_up()
            feed.state.queries.drop_unlogged()
            log.info("The learner is ready, on partitions %s", ", ".join(map(str, sorted(partitions))))
            self.ready.set()
            self._idle.reset()
            try:
                while self._running and membership.assigned() == partitions:
                    health.beat()
                    self._cycle(claims, learner, feed)
                self._commit(claims)
            finally:
                # Whoever holds the partitions next reports these.
                self._metrics.lag.set(0)
                self._metrics.credit.set(0)

    def _cycle(self, claims: HeldPartitions, learner: StreamLearner, feed: LabelFeed) -> None:
        started, cpu_started = time.monotonic(), time.process_time()
        input_was_complete = self.input_complete.is_set()
        limit = self._sizer.batch_limit(claims.lag)
        if self._settings.wait_for_labels:
            limit = min(limit, learner.replay_batch)
        records = claims.read(limit, POLL_SECONDS)

        work_started, close_seconds = time.monotonic(), self._encoder.close_seconds
        self._take_labels(feed)
        learner.close_share = self._sizer.share(len(records) + claims.lag)
        batch = Batch(self._bus, claims)
        batch.answer(records, learner)
        batch.reject_bad_labels(feed)
        commit_started = time.monotonic()
        self._commit(claims, may_hold=self._settings.wait_for_labels and len(records) == limit)
        self._forget_rejected(feed, claims.held.get(0))
        self._sizer.observe(
            len(records),
            time.monotonic() - work_started,
            batch.close_reads,
            self._encoder.close_seconds - close_seconds,
            time.monotonic() - commit_started,
        )
        self._show_state(claims, learner)

        if not records:
            # Silence alone does not show that there is nothing to do: the broker may be gone.
            rejecting = feed.bad_records and 0 in claims.held
            may_end = input_was_complete or (self._idle.expired and not rejecting)
            self._finished = may_end and claims.are_read_to_the_end()
            while (
                not self._finished and learner.catch_up() and time.monotonic() < work_started + POLL_SECONDS
            ):
                pass
            return
        self._idle.reset()
        if self._settings.wait_for_labels:
            self._await_answers(batch.asked, claims, feed)
        if len(records) < limit:
            self._stop.wait(started + SHORTEST_CYCLE_SECONDS - time.monotonic())
        self._effort.reviews += batch.predicted
        self._effort.close_reads += batch.close_reads
        self._effort.cpu_seconds += time.process_time() - cpu_started
        if self._progress.lap():
            log.info(
                "Predicted %d reviews; %d labels, %d pending, about %d reviews waiting",
                *(self._effort.reviews, len(feed.state.labels), len(feed.state.pending), claims.lag),
            )

    def _commit(self, claims: HeldPartitions, *, may_hold: bool = False) -> None:
        for outbox in claims.commit(only_asking=may_hold and not self._full_commit.lap()):
            outbox.report(self._metrics)

    def _forget_rejected(self, feed: LabelFeed, first: HeldPartition | None) -> None:
        """A bad label is kept until its reject is committed, since any learner may come to owe that."""
        if first and not first.outbox.records:
            feed.forget_bad_records(first.place.checked)
        elif not first and feed.bad_records and self._reject_check.lap():
            feed.forget_bad_records(Checkpoints(self._bus).partition(0).checked)

    def _take_labels(self, feed: LabelFeed, timeout: float = 0.0) -> None:
        if feed.follow(timeout):
            self._idle.reset()
        feed.state.queries.expire(time.time())

    def _await_answers(self, asked: set[str], claims: HeldPartitions, feed: LabelFeed) -> None:
        reminder = Timer(10)
        while self._running and (unanswered := (feed.state.pending & asked) - feed.misanswered):
            health.beat()
            if feed.follow_labels(POLL_SECONDS):
                self._idle.reset()
            self._finished = self._idle.expired
            self._commit(claims, may_hold=True)
            if reminder.lap():
                log.warning("Still waiting for %d labels. Is an oracle running?", len(unanswered))

    def _show_state(self, claims: HeldPartitions, learner: StreamLearner) -> None:
        self._metrics.show_learner(learner)
        self._metrics.credit.set(claims.credit)
        self._metrics.lag.set(claims.lag)
