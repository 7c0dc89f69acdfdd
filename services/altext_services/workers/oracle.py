"""The simulated oracle. As the only reader of `truth`, it answers queries and also scores predictions."""

import logging
import threading
import time
from collections import deque
from contextlib import ExitStack, closing

from prometheus_client import CollectorRegistry

from altext.messages import Label, PredictionRecord
from altext.simulation.team import SimulatedTeam, Task
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, Outgoing, Reader, Topic, Transaction
from altext_services.bus.records import readable
from altext_services.options import Settings
from altext_services.project.checkpoints import ORACLE, Checkpoint, Checkpoints
from altext_services.project.label_feed import LabelFeed
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.runtime.metrics import OracleMetrics
from altext_services.timer import Timer
from altext_services.workers.answer_key import AnswerKey

log = logging.getLogger(__name__)

RECENT = 1000
POLL_SECONDS = 0.05
# How often to look for classes that have been renamed, which the file still knows by their old names.
SCHEME_SECONDS = 5


class RunningAccuracy:
    """Scores predictions as they were made, in constant memory. Having none counts as wrong."""

    def __init__(self, bus: Bus, predictions: Reader, key: AnswerKey, metrics: OracleMetrics) -> None:
        self._bus = bus
        self._scheme, self._scheme_check = Checkpoints(bus, wait=False).scheme, Timer(SCHEME_SECONDS)
        self._predictions = predictions
        self._key = key
        self._metrics = metrics
        self._right = self._scored = 0
        self._recent: deque[bool] = deque(maxlen=RECENT)

    def follow(self) -> bool:
        """Score what has arrived, and say whether anything had."""
        records = self._predictions.read()
        predictions = list(readable(records, PredictionRecord))
        truths = self._key.look_up([prediction.id for prediction in predictions])
        if records and self._scheme_check.lap():
            self._scheme = Checkpoints(self._bus, wait=False).scheme
        current = self._scheme.current
        pairs = zip(predictions, truths, strict=True)
        marks = [current(each.label or "") == current(truth) for each, truth in pairs if truth]
        if marks:
            self._right += sum(marks)
            self._scored += len(marks)
            self._recent.extend(marks)
            self._metrics.accuracy.set(self._right / self._scored)
            self._metrics.recent_accuracy.set(sum(self._recent) / len(self._recent))
        return bool(records)


class Oracle:
    def __init__(self, bus: Bus, settings: Settings, metrics: OracleMetrics, stop: threading.Event) -> None:
        self._bus = bus
        self._settings = settings
        self._annotators = settings.oracle_annotators()
        self._metrics = metrics
        self._stop = stop
        self._answered = 0

    def run(self, *, score: bool) -> None:
        """Answer until stopped or idle. Scoring reads every prediction, so leave it off if nobody looks."""
        keep_trying("oracle", lambda: self._serve(score), self._stop)
        log.info("The oracle answered %d queries", self._answered)

    def _serve(self, score: bool) -> None:
        bus = self._bus
        health.beat("is connecting, or reading the log")
        with ExitStack() as stack:
            writer = stack.enter_context(closing(bus.writer(ORACLE)))
            # It refuses a newer format. The oracle's own place is simply the queries that have no answer.
            Checkpoints(bus)
            feed = stack.enter_context(closing(LabelFeed(bus, ())))
            feed.catch_up()
            key = stack.enter_context(closing(AnswerKey(bus)))
            accuracy = None
            if score:
                predictions = stack.enter_context(closing(bus.reader(Topic.PREDICTIONS)))
                accuracy = RunningAccuracy(bus, predictions, key, self._metrics)
            log.info("The oracle is ready")

            team = SimulatedTeam(self._settings.answers_per_hour, self._settings.working_hours)
            waiting: list[tuple[float, Task]] = []
            idle, other_labels = Timer(self._settings.exit_when_idle), Timer(1)
            busy = False
            while not self._stop.is_set():
                health.beat()
                # Silence alone does not show that there is nothing to do: the broker may be gone.
                if leaving := idle.expired:
                    feed.catch_up()
                feed.follow_queries(0 if busy else POLL_SECONDS)
                if other_labels.lap():
                    feed.follow_labels(0)
                now = time.time()
                feed.state.queries.expire(now)
                tasks = team.take(feed.state.queries, now, self._annotators)
                waiting += [(now + task.annotator.delay, task) for task in tasks]
                if due := [task for ready, task in waiting if ready <= now]:
                    waiting = [(ready, task) for ready, task in waiting if ready > now]
                    answers = self._answer(due, key)
                    bus.commit(Transaction(writer, answers, Checkpoint().encode()))
                    self._answered += len(answers)
                    self._metrics.answers.inc(len(answers))
                busy = key.follow()
                busy |= bool(accuracy and accuracy.follow())
                if busy or due or waiting or team.is_behind:
                    idle.reset()
                elif leaving:
                    break
            # A replay stops the oracle at its last prediction, which the final figures must include.
            if accuracy:
                accuracy.follow()

    def _answer(self, tasks: list[Task], key: AnswerKey) -> list[Outgoing]:
        truths = key.look_up([task.review for task in tasks])
        classes = sorted(key.classes)
        answers = []
        for task, truth in zip(tasks, truths, strict=True):
            label = None if truth is None else task.annotator.answer(task.id, truth, classes)
            message = Label(id=task.id, annotator=task.annotator.name, label=label, skip=label is None)
            answers.append(Outgoing(Topic.LABELS, 0, message.encode()))
        return answers


def answer(settings: Settings, registry: CollectorRegistry, stop: threading.Event, *, score: bool) -> None:
    """The oracle from start to end, on a connection of its own."""
    with closing(open_bus(settings, stop)) as bus:
        Oracle(bus, settings, OracleMetrics(registry), stop).run(score=score)
