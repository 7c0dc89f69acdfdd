"""The dashboard's slower findings. Two skim-only models are fitted for them, while somebody is looking."""

import logging
import threading
import time
from collections import Counter
from typing import NamedTuple

from altext.errors import AltextError
from altext.model.fitting import fit
from altext.model.model import Model
from altext.model.training.training_set import TrainingSet
from altext.monitoring.stability import StabilityParameters, kappa
from altext_services.bus.contract import Bus, BusError
from altext_services.options import Settings
from altext_services.project.checkpoints import Checkpoints
from altext_services.project.current_model import CurrentModel
from altext_services.project.encoders import EncoderLoader
from altext_services.web.dashboard.figures import Outlook
from altext_services.web.dashboard.signal_words import signal_words
from altext_services.web.labeling.label_writer import LabelWriter

log = logging.getLogger(__name__)

SAMPLE = 2000
MOST_LABELS = 3000
RECENT_SHARE = 0.2
FEWEST_RECENT = 25
# It rests this many times as long as it has worked.
REST = 5
RETRY_SECONDS = 30


class Findings(NamedTuple):
    outlook: Outlook
    words: dict[str, list[str]]
    predicted: Counter[str]


class Analyst:
    def __init__(
        self, settings: Settings, encoders: EncoderLoader, label_writer: LabelWriter, stop: threading.Event
    ) -> None:
        self.trouble: str | None = None
        self._current = CurrentModel(settings.model_copy(update={"close_read": 0.0}), encoders.plain)
        self._label_writer, self._stop = label_writer, stop
        self._findings = Findings(Outlook(verdict="unknown"), {}, Counter())
        self._wanted = threading.Event()
        self._basis: object = None

    def findings(self) -> Findings:
        """The latest. Asking has newer ones worked out."""
        self._wanted.set()
        return self._findings

    def run(self, bus: Bus) -> None:
        while not self._stop.is_set():
            if self._label_writer.ready.wait(0.1) and self._wanted.wait(0.1):
                self._wanted.clear()
                started = time.monotonic()
                try:
                    self._analyse(bus)
                    self.trouble = None
                    self._stop.wait(min(RETRY_SECONDS, REST * (time.monotonic() - started)))
                except Exception as error:
                    # No fault here is worth the work of those who are labeling.
                    is_expected = isinstance(error, AltextError | BusError)
                    log.warning("The dashboard has no model: %s", error, exc_info=not is_expected)
                    self.trouble = str(error)
                    self._stop.wait(RETRY_SECONDS)

    def _analyse(self, bus: Bus) -> None:
        with self._label_writer.facts() as facts:
            if len(set(facts.state.labels.values())) < 2:
                self._findings, self._basis = Findings(Outlook(verdict="early"), {}, Counter()), None
                return
        trainer = self._current.trainer(bus, Checkpoints(bus, wait=False))
        with self._label_writer.facts() as facts:
            if (basis := (trainer.sample, facts.state, facts.state.version)) == self._basis:
                return
            training = trainer.training_set(facts.state)
        unlabelled = training.unlabelled(training.sample)
        texts = [each.text for each in unlabelled[:: 1 + len(unlabelled) // SAMPLE]]

        def predictions(labels: TrainingSet) -> list[str]:
            return list(
                map(
                    str, Model(trainer.encoder, fit(labels, trainer.encoder).classifier).predict(texts).labels
                )
            )

        now, outlook = predictions(training), Outlook(verdict="early")
        recent = max(FEWEST_RECENT, round(RECENT_SHARE * len(training.examples)))
        if texts and len(training.examples) >= 2 * recent:
            before = predictions(trainer.without_latest(training, recent))
            outlook = Outlook(
                verdict="settled" if kappa(before, now) >= StabilityParameters().kappa else "helping",
                recent_labels=recent,
                changed=sum(one != other for one, other in zip(before, now, strict=True)) / len(now),
            )
        elif training.sample and not texts:
            outlook = Outlook(verdict="settled")
        labelled = [each.text for each in training.examples[-MOST_LABELS:]]
        labels = [training.classes[number] for number in training.labels[-MOST_LABELS:]]
        self._findings = Findings(outlook, signal_words([*texts, *labelled], [*now, *labels]), Counter(now))
        self._basis = basis
