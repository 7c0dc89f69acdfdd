"""The parts behind the page, and the threads that they run on."""

import hashlib
import itertools
import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from http import HTTPStatus
from pathlib import Path

from altext.labels.classes import BadChange, Scheme
from altext.messages import Review
from altext_services.bus import KAFKA_SCHEME, open_bus
from altext_services.bus.contract import Bus, Outgoing, Topic
from altext_services.options import Settings
from altext_services.project.encoders import EncoderLoader
from altext_services.project.index import Index
from altext_services.web.dashboard.analyst import Analyst
from altext_services.web.dashboard.dashboard import Dashboard
from altext_services.web.downloads import Downloads
from altext_services.web.indexer import Indexer
from altext_services.web.labeling.assignments import Assignments
from altext_services.web.labeling.label_writer import LabelWriter
from altext_services.web.labeling.picker import Picker
from altext_services.web.labeling.refiller import QueueRefiller
from altext_services.web.modeler import Modeler
from altext_services.web.refusal import Refusal
from altext_services.web.shapes import ClassChange, Progress, Project


class Site:
    def __init__(
        self,
        settings: Settings,
        bus: Bus,
        index: Index,
        encoders: EncoderLoader,
        stop: threading.Event,
        source: str | None = None,
    ) -> None:
        """With a `source`, that file is being labelled, and the site makes its own queries."""
        self._settings, self._stop, self._source = settings, stop, source
        self.index, self.label_writer = index, LabelWriter(stop)
        self.indexer = Indexer(index, self.label_writer, stop)
        self.assignments = Assignments(self.label_writer, index)
        self._refiller = picker = None
        if source:
            self._refiller = QueueRefiller(self.label_writer, index, self.assignments, settings, stop)
            self.assignments.restock = self._refiller.restock
            picker = Picker(settings, self.label_writer, index, self._refiller)
        self.modeler = Modeler(settings, encoders, self.label_writer, picker, stop)
        self._analyst = Analyst(settings, encoders, self.label_writer, stop)
        self.dashboard = Dashboard(
            self.label_writer, index, self.indexer, self.assignments, self._analyst, is_file=bool(source)
        )
        self.downloads = Downloads(settings, encoders, stop)
        self.prediction_partitions = tuple(bus.ends(Topic.PREDICTIONS))
        self._partitions = itertools.cycle(bus.ends(Topic.REVIEWS))
        self._foreign_input = bus.input and bus.input.topic
        place = (
            settings.bus
            if settings.bus.startswith(KAFKA_SCHEME)
            else Path(settings.bus).expanduser().resolve()
        )
        self.identity = hashlib.sha256(repr((place, settings.project)).encode()).hexdigest()[:16]

    def duties(self) -> list[Callable[[], None]]:
        """Each needs a thread, and ends at the stop."""

        def with_own_bus(run: Callable[[Bus], None]) -> Callable[[], None]:
            def duty() -> None:
                with closing(open_bus(self._settings, self._stop)) as bus:
                    run(bus)

            return duty

        on_the_bus = map(
            with_own_bus, (self.label_writer.run, self.indexer.run, self.modeler.run, self._analyst.run)
        )
        return [*on_the_bus, *([self._refiller.run] if self._refiller else [])]

    def project(self) -> Project:
        reviews = sum(count.records for count in self.index.places.counts(Topic.REVIEWS).values())
        texts, behind = len(self.index.texts), self.indexer.progress
        with self.label_writer.facts() as facts:
            scheme = facts.scheme
            return Project(
                project=self._settings.project,
                identity=self.identity,
                source=self._source,
                classes=list(facts.classes),
                renamed={name: scheme.current(name) for name in scheme.renamed},
                guidelines=scheme.guidelines,
                reviews=reviews,
                texts=texts,
                labels=len(facts.state.labels),
                indexing=behind and Progress(step="Indexing", done=behind[0], total=behind[1]),
                exporting=self.downloads.progress,
                trouble=self.label_writer.trouble,
            )

    def submit(self, reviews: Sequence[Review]) -> list[str]:
        if self._foreign_input:
            raise Refusal(
                HTTPStatus.CONFLICT, f"This project reads the topic {self._foreign_input}. Write there."
            )
        ids = [review.id or uuid.uuid4().hex for review in reviews]
        values = (
            review.model_copy(update={"id": name}).encode() for review, name in zip(reviews, ids, strict=True)
        )
        self.label_writer.write([Outgoing(Topic.REVIEWS, next(self._partitions), value) for value in values])
        return ids

    def change_classes(self, change: ClassChange) -> None:
        with self.label_writer.facts() as facts:
            in_use = list(facts.state.timeline.classes)

        def changed(scheme: Scheme) -> Scheme:
            if change.action == "add":
                return scheme.adding(change.name, in_use)
            if change.action == "restore":
                return scheme.restoring(change.name, in_use)
            if change.to is None:
                raise BadChange(f"To {change.action} a class, give 'to' as well.")
            return (scheme.renaming if change.action == "rename" else scheme.merging)(
                change.name, change.to, in_use
            )

        self.label_writer.change_scheme(changed)
