"""The thread that keeps the project's model fitted, for as long as somebody has a use for it."""

import logging
import threading
import time
from collections.abc import Sequence
from http import HTTPStatus
from typing import NamedTuple

import numpy as np

from altext.errors import AltextError
from altext.model.fitting import Fit, fit
from altext.model.model import Model, by_class, likeliest
from altext.model.training.training_set import TrainingSet
from altext.text.documents import vectors_of
from altext.text.encoder import Encoder
from altext_services.bus.contract import Bus
from altext_services.options import Settings
from altext_services.project.checkpoints import Checkpoints
from altext_services.project.current_model import CurrentModel
from altext_services.project.encoders import EncoderLoader
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.timer import Timer
from altext_services.web.labeling.label_writer import LabelWriter
from altext_services.web.labeling.lists import DoubtedLabel
from altext_services.web.labeling.picker import Picker
from altext_services.web.refusal import Refusal
from altext_services.web.shapes import Verdict, Verdicts

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
PATIENCE_SECONDS = 40
# The close reader works for this long at a time, so that the next cards need not wait for all of it.
READING_SECONDS = 1.0
READS_AT_ONCE = 8


class Snapshot(NamedTuple):
    model: Model
    doubts: list[DoubtedLabel]
    """The labels that the model would not have predicted without them, the least likely first."""


class Modeler:
    def __init__(
        self,
        settings: Settings,
        encoders: EncoderLoader,
        label_writer: LabelWriter,
        picker: Picker | None,
        stop: threading.Event,
    ) -> None:
        """With a `picker` to choose the next cards, it never rests."""
        self._current, self._encoders = CurrentModel(settings, encoders.cached), encoders
        self._label_writer, self._picker, self._stop = label_writer, picker, stop
        self._changed = threading.Condition()
        self._snapshot: Snapshot | None = None
        self._trouble: str | None = None
        self._wanted_at = self._fresh_at = 0.0
        self._basis: object = None
        self._latest: Model | None = None
        self._look_again = Timer(1, expired=True)

    def snapshot(self) -> Snapshot:
        """The model that an export would give now. An older one is never handed out."""
        self._label_writer.catch_up()
        with self._changed:
            asked = self._wanted_at = time.monotonic()
            self._changed.wait_for(lambda: self._fresh_at >= asked, PATIENCE_SECONDS)
            if self._fresh_at < asked or not self._snapshot:
                waiting = "The model is still being prepared. Try again in a moment."
                raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, self._trouble or waiting)
            return self._snapshot

    def classify(self, texts: Sequence[str]) -> Verdicts:
        model = self.snapshot().model
        if len(model.classes) < 2:
            raise Refusal(HTTPStatus.CONFLICT, "There is no model yet. That takes labels of two classes.")
        # Nothing of these texts is to be stored, so they bypass the vector cache.
        probabilities = Model(self._encoders.plain(model.encoder.name), model.classifier).probabilities(texts)
        rows = zip(
            likeliest(model.classes, probabilities), by_class(model.classes, probabilities), strict=True
        )
        verdicts = [
            Verdict(label=label, confidence=max(row.values()), probabilities=row) for label, row in rows
        ]
        return Verdicts(predictions=verdicts, labels=model.labels)

    def run(self, bus: Bus) -> None:
        keep_trying("page's model", lambda: self._serve(bus), self._stop)
        self._publish(None, float("inf"), "The server is stopping.")

    def _serve(self, bus: Bus) -> None:
        while not self._stop.wait(POLL_SECONDS):
            health.beat()
            if self._label_writer.ready.is_set() and (self._picker or self._wanted_at > self._fresh_at):
                try:
                    self._update(bus)
                except AltextError as error:
                    if self._picker:
                        raise
                    # People can go on labeling without it, and the next request tries again.
                    log.warning("The page has no model: %s", error)
                    self._basis = None
                    self._publish(None, time.monotonic(), str(error))

    def _update(self, bus: Bus) -> None:
        started, is_wanted = time.monotonic(), self._wanted_at > self._fresh_at
        if self._look_again.lap() or is_wanted:
            self._trainer = self._current.trainer(bus, Checkpoints(bus, wait=False))
        trainer = self._trainer
        with self._label_writer.facts() as facts:
            basis = trainer.sample, facts.state, facts.state.version
            training = None if basis == self._basis else trainer.training_set(facts.state)
        if training is None:
            self._publish(self._snapshot, started)
        elif self._read(training, trainer.encoder, all_of_it=is_wanted and not self._picker):
            fitted = fit(training, trainer.encoder)
            self._basis, self._latest = basis, Model(trainer.encoder, fitted.classifier)
            self._publish(Snapshot(self._latest, _doubts(training, fitted)), started)
        elif self._picker and self._picker.fitted_on != basis:
            self._latest = Model(trainer.encoder, fit(training.without_unread(), trainer.encoder).classifier)
        if self._picker and self._latest:
            self._picker.follow(self._latest, basis)

    def _read(self, training: TrainingSet, encoder: Encoder, *, all_of_it: bool) -> bool:
        """Say whether the close reader has now read all that a fit needs."""
        unread, reading = training.unread(), Timer(None if all_of_it else READING_SECONDS)
        # The very first cards come before any reading.
        while unread and (all_of_it or self._latest) and not (reading.expired or self._stop.is_set()):
            health.beat()
            vectors_of(encoder, unread[-READS_AT_ONCE:])
            del unread[-READS_AT_ONCE:]
        return not unread

    def _publish(self, snapshot: Snapshot | None, fresh_at: float, trouble: str | None = None) -> None:
        with self._changed:
            self._snapshot, self._fresh_at, self._trouble = snapshot, fresh_at, trouble
            self._changed.notify_all()


def _doubts(training: TrainingSet, fitted: Fit) -> list[DoubtedLabel]:
    classes, doubts = training.classes, []
    for row, chances in zip(
        np.flatnonzero(training.in_window).tolist(),
        fitted.classifier.calibration.apply(fitted.left_out()),
        strict=True,
    ):
        if (label := training.labels[row]) != (guess := chances.argmax()):
            doubt = DoubtedLabel(training.ids[row], classes[label], classes[guess], float(chances[guess]))
            doubts.append((chances[label], doubt))
    return [doubt for _, doubt in sorted(doubts)]
