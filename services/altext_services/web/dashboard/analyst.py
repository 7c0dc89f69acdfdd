"""The dashboard's slower findings. Two skim-only models are fitted for them, while somebody is looking."""

import logging
import threading
import time
from collections import Counter
from itertools import islice
from typing import NamedTuple

from altext.errors import AltextError
from altext_services.project.classes import settings_under
from altext_services.project.index import Index
from altext_services.web.dashboard.figures import Outlook
from altext_services.web.labeling.label_writer import LabelWriter
from altext_services.web.toolkit import Toolkit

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
        self, toolkit: Toolkit, label_writer: LabelWriter, index: Index, stop: threading.Event
    ) -> None:
        self.trouble: str | None = None
        self._toolkit, self._label_writer, self._index, self._stop = toolkit, label_writer, index, stop
        self._findings = Findings(Outlook(verdict="unknown"), {}, Counter())
        self._wanted = threading.Event()
        self._basis: object = None

    def findings(self) -> Findings:
        """The latest. Asking has newer ones worked out."""
        self._wanted.set()
        return self._findings

    def run(self) -> None:
        while not self._stop.is_set():
            if self._label_writer.ready.wait(0.1) and self._wanted.wait(0.1):
                self._wanted.clear()
                started = time.monotonic()
                try:
                    self._analyse()
                    self.trouble = None
                    self._stop.wait(min(RETRY_SECONDS, REST * (time.monotonic() - started)))
                except Exception as error:
                    # No fault here is worth the work of those who are labeling.
                    log.warning(
                        "The dashboard has no model: %s", error, exc_info=not isinstance(error, AltextError)
                    )
                    self.trouble = str(error)
                    self._stop.wait(RETRY_SECONDS)

    def _analyse(self) -> None:
        with self._label_writer.facts() as facts:
            state, scheme = facts.state, facts.scheme
            basis = scheme, len(facts.history), len(self._index.texts) // 100
            if basis == self._basis:
                return
            # The labels from before a drift say little about the model of today.
            keys = [
                key for key in islice(reversed(state.labels), MOST_LABELS) if state.era(key) == state.drifts
            ]
            answers = {key: (state.text(key), state.labels[key]) for key in reversed(keys)}
        if len({label for _, label in answers.values()}) < 2:
            self._findings, self._basis = Findings(Outlook(verdict="early"), {}, Counter()), basis
            return
        import numpy as np

        from altext.stream.learner import StreamLearner
        from altext.stream.stability import STABLE_KAPPA, kappa
        from altext_services.web.dashboard.signal_words import signal_words

        drawn = self._toolkit.typical_texts(self._index, SAMPLE)
        sample, taught = [each.text for each in drawn if each.key not in answers], list(answers.values())
        settings = settings_under(scheme, self._toolkit.settings).model_copy(update={"close_read": 0.0})

        def predictions(labels: int) -> list[str]:
            learner = StreamLearner(self._toolkit.text_model(), settings)
            learner.teach(taught[:labels])
            learner.recall(sample)
            return list(map(str, learner.predictor().predict(sample).labels))

        now, outlook = predictions(len(taught)), Outlook(verdict="early")
        recent = max(FEWEST_RECENT, round(RECENT_SHARE * len(taught)))
        if sample and len(taught) >= 2 * recent:
            names, numbers = np.unique([predictions(len(taught) - recent), now], return_inverse=True)
            before, after = numbers.reshape(2, -1)
            outlook = Outlook(
                verdict="settled" if kappa(before, after, len(names)) >= STABLE_KAPPA else "helping",
                recent_labels=recent,
                changed=float(np.mean(before != after)),
            )
        elif not sample:
            outlook = Outlook(verdict="settled" if drawn else "early")
        labelled, labels = zip(*taught, strict=True)
        words = signal_words([*sample, *labelled], [*now, *labels])
        self._findings, self._basis = Findings(outlook, words, Counter(now)), basis
