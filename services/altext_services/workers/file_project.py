"""What `altext label` does besides serving the page: it picks the project, and predicts the file."""

import logging
import re
import threading
from contextlib import closing
from pathlib import Path

from prometheus_client import CollectorRegistry

from altext.sources import Source
from altext.text.encoder import TextEncoder
from altext.text.model import TextModel
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, Topic
from altext_services.options import Settings
from altext_services.project.checkpoints import PRODUCER, Checkpoints, ProducerCheckpoint
from altext_services.workers.learner.metrics import LearnerMetrics
from altext_services.workers.learner.service import LearnerService
from altext_services.workers.producer import path_of

log = logging.getLogger(__name__)


def project_for(source: Source, settings: Settings, stop: threading.Event) -> str:
    """The file's name. If other reviews have that project, the file's digest is added to it."""
    stem = Path(source.name).resolve().name.removesuffix(".gz").rsplit(".", 1)[0]
    name = re.sub(r"[^A-Za-z0-9]+", "-", stem).strip("-")[:80] or "file"
    with closing(open_bus(settings.model_copy(update={"project": name}), stop)) as bus:
        if _may_take(bus, source):
            return name
        files = [
            Checkpoints(bus).get(each, ProducerCheckpoint).path
            for each in bus.checkpoints()
            if each.startswith(PRODUCER)
        ]
    if path_of(source) in filter(None, files):
        log.warning(
            "%s has changed, so it has a project of its own. To bring the earlier labels along, run "
            "'altext export labels labels.csv --project %s', and add --seed-labels labels.csv here.",
            *(source.name, name),
        )
    return f"{name}-{source.digest[:8]}"


def _may_take(bus: Bus, source: Source) -> bool:
    return PRODUCER + source.digest in bus.checkpoints() or not any(bus.ends(Topic.REVIEWS).values())


def predict_arrivals(
    model: TextModel, settings: Settings, registry: CollectorRegistry, stop: threading.Event
) -> None:
    """A stream learner that only skims and never asks: each review has its prediction, as in any project."""
    quiet = {"budget": 0.0, "warm_up": 0, "close_read": 0.0, "classes": ()}
    own = settings.model_copy(update=quiet | {"wait_for_labels": False, "exit_when_idle": None})
    with closing(open_bus(own, stop)) as bus:
        LearnerService(bus, TextEncoder(model), own, LearnerMetrics(registry), stop).run()
