"""What comes before a source's first review: it takes the project's spelling, and seed labels are sent."""

import threading
from contextlib import closing
from itertools import chain, islice

from prometheus_client import CollectorRegistry

from altext.messages import Label, Truth
from altext.sources import Row, Source
from altext.sources.seeds import Seeds
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, Outgoing, Topic, Transaction
from altext_services.bus.records import readable
from altext_services.options import Settings
from altext_services.project.checkpoints import SEEDS, Checkpoints, ProducerCheckpoint
from altext_services.runtime.lifecycle import keep_trying
from altext_services.runtime.metrics import ProducerMetrics
from altext_services.workers.batches import BATCH_ROWS, paced
from altext_services.workers.producer import Producer, path_of

SEED_ANNOTATOR = "seed"


def produce(
    source: Source,
    seeds: Seeds | None,
    settings: Settings,
    registry: CollectorRegistry,
    stop: threading.Event,
) -> None:
    """The producer from start to end, on a connection of its own."""
    with closing(open_bus(settings, stop)) as bus:
        admit(bus, source, seeds, settings.classes, stop)
        Producer(bus, source, settings.rate, ProducerMetrics(registry), stop).run()


def admit(
    bus: Bus, source: Source, seeds: Seeds | None, fixed: tuple[str, ...], stop: threading.Event
) -> None:
    """`fixed` is the list of classes that this command was given, if any."""

    def work() -> None:
        scheme = Checkpoints(bus).scheme
        # A former name still counts, as its successor.
        listed = fixed or (scheme.classes and (*scheme.classes, *scheme.renamed))
        known = listed or _classes_in_use(bus)
        source.spell_like(known)
        source.check_classes(listed, origin := f"the class list of the project {bus.project!r}")
        if seeds:
            seeds.spell_like(known)
            seeds.check_classes(listed, origin)
            _send(bus, seeds, stop)

    keep_trying("producer", work, stop)


def _classes_in_use(bus: Bus) -> list[str]:
    """Else `Positive` in a second file would be a new class beside the first file's `positive`."""
    labels = readable(bus.records(Topic.LABELS), Label)
    truths = readable(islice(bus.records(Topic.TRUTH), BATCH_ROWS), Truth)
    return [
        name for name in dict.fromkeys(chain((w.label for w in labels), (t.label for t in truths))) if name
    ]


def _send(bus: Bus, seeds: Seeds, stop: threading.Event) -> None:
    """Each file is sent once, so that starting again does not undo a later correction."""
    with closing(bus.writer(SEEDS + seeds.source.digest)) as writer:
        place = Checkpoints(bus).get(writer.name, ProducerCheckpoint)
        place.path = path_of(seeds.source)
        rows = (Row("", text, label) for text, label in seeds.labels[place.sent :])
        for batch in paced(rows, None, stop):
            messages = (Label(text=row.text, label=row.label, annotator=SEED_ANNOTATOR) for row in batch)
            records = [Outgoing(Topic.LABELS, 0, message.encode()) for message in messages]
            place.sent += len(batch)
            bus.commit(Transaction(writer, records, place.encode()))
