"""Producer, learner and oracle together in one process, and a report on how they did."""

import logging
import threading
from collections.abc import Callable, Container
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from prometheus_client import CollectorRegistry

from altext.messages import PredictionRecord, Query, Truth
from altext.simulation.scoring import Report, Scoreboard
from altext.sources import Source
from altext.sources.seeds import Seeds
from altext.text.encoder import TextEncoder
from altext.text.model import TextModel
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, Topic
from altext_services.bus.records import readable
from altext_services.options import Settings
from altext_services.project.checkpoints import Checkpoints
from altext_services.project.label_feed import read_state
from altext_services.project.model_settings import remember_settings
from altext_services.workers.admission import admit, produce
from altext_services.workers.learner.metrics import LearnerMetrics
from altext_services.workers.learner.service import Effort, LearnerService
from altext_services.workers.oracle import answer

log = logging.getLogger(__name__)


def replay(
    source: Source,
    seeds: Seeds | None,
    model: TextModel,
    settings: Settings,
    registry: CollectorRegistry,
    stop: threading.Event,
    *,
    score_live: bool,
) -> Report | None:
    """Run until the source has been predicted. If `stop` is set before that, there is no report."""
    waits = not settings.answers_are_delayed
    settings = settings.model_copy(update={"wait_for_labels": waits, "exit_when_idle": None})

    def feed(learner: LearnerService) -> None:
        # Reviews sent any sooner would pile up, and the learner would take them for a burst.
        while not (learner.ready.wait(0.05) or stop.is_set()):
            pass
        if not stop.is_set():
            produce(source, None, settings, registry, stop)
            learner.input_complete.set()

    def start(service: Callable[[], None]) -> Future[None]:
        running = threads.submit(service)
        running.add_done_callback(lambda done: stop.set() if done.exception() else None)
        return running

    with closing(open_bus(settings, stop)) as bus, ThreadPoolExecutor() as threads:
        admit(bus, source, seeds, settings.classes, stop)
        remember_settings(bus, settings, stop)
        _mention_earlier_work(bus, Checkpoints(bus))
        # No vector cache: one that an earlier replay had filled would flatter this one's speed.
        learner = LearnerService(bus, TextEncoder(model), settings, LearnerMetrics(registry), stop)
        try:
            others = [
                start(lambda: answer(settings, registry, stop, score=score_live)),
                start(lambda: feed(learner)),
            ]
            effort = learner.run()
            interrupted = stop.is_set()
        finally:
            stop.set()
        for service in others:
            service.result()
        return None if interrupted else _report(bus, source, effort)


def _mention_earlier_work(bus: Bus, checkpoints: Checkpoints) -> None:
    if earlier := sum(checkpoints.partition(number).predictions for number in bus.ends(Topic.REVIEWS)):
        log.warning(
            "The project %r already has %d predictions. They and its labels stand, and this run goes on "
            "from there. For a fresh start, pass a new --project.",
            *(bus.project, earlier),
        )


def _report(bus: Bus, source: Source, effort: Effort) -> Report:
    """Score what the log holds about this source, in the source's order, earlier runs included."""
    made = {
        prediction.id: prediction.label
        for prediction in readable(bus.records(Topic.PREDICTIONS), PredictionRecord)
        if prediction.id.startswith(source.digest)
    }
    truths: dict[str, str | None]
    if source.live:
        sent = readable(bus.records(Topic.TRUTH), Truth)
        truths = {truth.id: truth.label for truth in sent if truth.id in made}
        reviews: Container[str] = made
    else:
        reviews = truths = {row.id: row.label for row in source}
    asked = {query.id for query in readable(bus.records(Topic.QUERIES), Query) if query.review in reviews}
    checkpoints = Checkpoints(bus)
    state, scores, current = read_state(bus, checkpoints), Scoreboard(), checkpoints.scheme.current
    # The file, and earlier predictions, may name a class that has been renamed since.
    scores.add(
        *([name and current(name) for name in names] for names in (truths.values(), map(made.get, truths)))
    )
    return Report(
        reviews=len(source),
        labels=len(asked & state.labels.keys()),
        votes=sum(len(state.votes(key)) for key in asked),
        accuracy=scores.accuracy,
        final_accuracy=scores.final_accuracy,
        macro_f1=scores.macro_f1,
        close_read=effort.close_share,
        reviews_per_cpu_second=effort.reviews_per_cpu_second,
    )
