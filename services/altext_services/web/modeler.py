"""The thread that keeps a model up to date with the labels, for as long as somebody has a use for it."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from http import HTTPStatus
from typing import TYPE_CHECKING

from altext.errors import AltextError
from altext_services.bus.contract import Bus
from altext_services.project.current_model import current_model
from altext_services.project.index import Index
from altext_services.project.label_feed import LabelFeed
from altext_services.project.scheme import Scheme
from altext_services.project.vector_cache import shared_vectors
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.web.labeling.label_writer import LabelWriter
from altext_services.web.refusal import Refusal
from altext_services.web.shapes import Verdict
from altext_services.web.toolkit import Toolkit

if TYPE_CHECKING:
    from altext.api.model import Model
    from altext_services.web.live_model import LiveModel, Snapshot

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
# How long a request waits for the newest labels to be learned, and for a model where there is none.
FRESH_SECONDS = 3
FIRST_SECONDS = 40


class Modeler:
    def __init__(
        self,
        toolkit: Toolkit,
        label_writer: LabelWriter,
        index: Index,
        refiller: "QueueRefiller | None",
        stop: threading.Event,
    ) -> None:
        """With a `supply` to keep full, it never rests."""
        self._toolkit, self._label_writer, self._index = toolkit, label_writer, index
        self._refiller, self._stop = refiller, stop
        self._changed = threading.Condition()
        self._snapshot: Snapshot | None = None
        self._trouble: str | None = None
        self._wanted_at = self._fresh_at = 0.0
        self._predicting = threading.Lock()

    def snapshot(self) -> "Snapshot":
        with self._changed:
            asked = self._wanted_at = time.monotonic()
            self._changed.wait_for(lambda: self._fresh_at >= asked, FRESH_SECONDS)
            self._changed.wait_for(
                lambda: self._snapshot or self._trouble or self._stop.is_set(), FIRST_SECONDS
            )
            if not self._snapshot:
                waiting = "The model is still being prepared. Try again in a moment."
                raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, self._trouble or waiting)
            return self._snapshot

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        from altext.stream.predictor import by_class

        predictor = self.snapshot().predictor
        if len(predictor.classes) < 2:
            raise Refusal(HTTPStatus.CONFLICT, "There is no model yet. That takes labels of two classes.")
        with self._predicting:
            labels, probabilities = predictor.predict(texts)
        odds = by_class(predictor.classes, probabilities)
        return [Verdict(label=label, probabilities=each) for label, each in zip(labels, odds, strict=True)]

    def exportable(self, bus: Bus) -> "Model":
        """The same that `altext export` makes from this log."""
        return current_model(bus, self._toolkit.text_model(), self._toolkit.settings)

    def run(self, bus: Bus) -> None:
        keep_trying("page's model", lambda: self._serve(bus), self._stop)
        self._publish(None, 0.0, "The server is stopping.")

    def _serve(self, bus: Bus) -> None:
        while self._await_demand():
            try:
                self._follow(bus)
            except AltextError as error:
                if self._refiller:
                    raise
                # People can go on labeling without it, and the next request tries again.
                log.warning("The page has no model: %s", error)
                self._publish(None, time.monotonic(), str(error))

    def _await_demand(self, *, has_work: bool = False) -> bool:
        health.beat()
        while not self._stop.wait(POLL_SECONDS):
            health.beat()
            if self._label_writer.ready.is_set() and (
                has_work or self._refiller or self._wanted_at > self._fresh_at
            ):
                return True
        return False

    def _scheme(self) -> Scheme:
        with self._label_writer.facts() as facts:
            return facts.scheme

    def _follow(self, bus: Bus) -> None:
        """Until the model must be made anew."""
        from altext.stream.learner import HORIZON
        from altext_services.web.live_model import LiveModel

        scheme, text_model = self._scheme(), self._toolkit.text_model()
        with (
            closing(shared_vectors(text_model)) as vectors,
            closing(LabelFeed(bus, scheme.classes, renamed=scheme.renamed)) as feed,
        ):
            started = time.monotonic()
            feed.catch_up()
            settings = self._toolkit.settings
            known = self._toolkit.typical_texts(self._index, HORIZON)
            model = LiveModel(text_model, settings, scheme, feed.state, self._index, vectors, known)
            self._update(model, started)
            while self._await_demand(has_work=model.is_behind):
                if not feed.fits(self._scheme()):
                    self._publish(None, self._fresh_at)
                    return
                if model.is_outgrown() or settings != self._toolkit.settings:
                    return
                started = time.monotonic()
                if self._wanted_at > self._fresh_at:
                    feed.catch_up()
                feed.follow()
                self._update(model, started)

    def _update(self, model: "LiveModel", started: float) -> None:
        self._publish(model.update(), started)
        if self._refiller and (size := self._refiller.wanted(model.fitted_at)):
            self._refiller.stock(*model.choose(size), model.fitted_at)
        elif self._refiller:
            model.read_ahead()

    def _publish(self, snapshot: "Snapshot | None", fresh_at: float, trouble: str | None = None) -> None:
        with self._changed:
            self._snapshot, self._fresh_at, self._trouble = snapshot, fresh_at, trouble
            self._changed.notify_all()
