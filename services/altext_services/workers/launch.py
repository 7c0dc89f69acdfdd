"""Each service from start to end, on a connection of its own."""

import threading
from contextlib import closing
from typing import TYPE_CHECKING

from prometheus_client import CollectorRegistry

from altext.sources import Source
from altext.sources.seeds import Seeds
from altext_services.bus import open_bus
from altext_services.options import Settings
from altext_services.workers.metrics import LearnerMetrics, OracleMetrics, ProducerMetrics

# The producer must start quickly, so each service imports only what it needs.
if TYPE_CHECKING:
    from altext.text.model import TextModel


def produce(
    source: Source,
    seeds: Seeds | None,
    settings: Settings,
    registry: CollectorRegistry,
    stop: threading.Event,
) -> None:
    from altext_services.workers.admission import admit
    from altext_services.workers.producer import Producer

    with closing(open_bus(settings, stop)) as bus:
        admit(bus, source, seeds, settings.classes, stop)
        Producer(bus, source, settings.rate, ProducerMetrics(registry), stop).run()


def answer(settings: Settings, registry: CollectorRegistry, stop: threading.Event, *, score: bool) -> None:
    from altext_services.workers.oracle import Oracle

    with closing(open_bus(settings, stop)) as bus:
        Oracle(bus, settings, OracleMetrics(registry), stop).run(score=score)


def learn(model: "TextModel", settings: Settings, registry: CollectorRegistry, stop: threading.Event) -> None:
    from altext_services.project.current_model import remember_settings
    from altext_services.project.vector_cache import shared_vectors
    from altext_services.workers.learner.service import LearnerService

    with (
        closing(open_bus(settings, stop)) as bus,
        closing(shared_vectors(model)) as vectors,
    ):
        remember_settings(bus, settings, stop)
        LearnerService(bus, model, settings, LearnerMetrics(registry), stop, vectors).run()
