"""A learner that sees no stream: it takes labels from a book, and unlabelled reviews from the index."""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from altext.labels.state import ProjectState
from altext.messages import Query
from altext.pool.fitter import TYPICAL_READINGS
from altext.pool.selector import Selector, is_new
from altext.stream.learner import HORIZON, StreamLearner
from altext.stream.predictor import Predictor, by_class
from altext.text.close import CloseReader, VectorCache
from altext.text.model import TextModel
from altext.text.skim import SkimReader
from altext_services.options import Settings
from altext_services.project.classes import settings_under
from altext_services.project.index import Index, Text
from altext_services.project.scheme import Scheme
from altext_services.timer import Timer

CANDIDATES = 2000
AUDITS_IN_STOCK = 3
READING_SECONDS = 1.5
READ_AHEAD = 4
# What unlabelled reviews teach depends on the labels of the time, so it is learned anew as either grows.
GROWTH = 1.3
FEWEST_NEW_LABELS = 10
# Between two rebuilds, at least this many times as long passes as one takes.
REST = 5


class Doubt(NamedTuple):
    key: str
    label: str
    guess: str
    probability: float


class Snapshot(NamedTuple):
    predictor: Predictor
    doubts: list[Doubt]
    """The labels that the model would not have predicted without them, the least likely first."""


class LiveModel:
    def __init__(
        self,
        model: TextModel,
        settings: Settings,
        scheme: Scheme,
        state: ProjectState,
        index: Index,
        vectors: VectorCache,
        known: Sequence[Text],
    ) -> None:
        """`known` are the unlabelled reviews that it learns from."""
        started = time.monotonic()
        self._model, self._state, self._index = model, state, index
        self._labels, self._texts = len(state.labels), len(index.texts)
        self._rng = random.Random(f"{settings.seed} {state.queries.count}")
        own = settings_under(scheme, settings)
        self._share = own.close_read
        self._learner = StreamLearner(model, own, vectors, state)
        self._learner.recall([each.text for each in known])
        self._unread = known[len(known) - min(TYPICAL_READINGS, round(self._share * len(known))) :]
        self._readers = SkimReader(model), CloseReader(model, vectors)
        self._selector = Selector(
            *(model, settings.pool_strategy, settings.pool_strategy_settings),
            first=settings.first_batch,
            seed=settings.seed,
        )
        self._snapshot: Snapshot | None = None
        self._rest = Timer(REST * (time.monotonic() - started))
        self.fitted_at = 0.0
        self.is_behind = False
        """Whether labels still wait for the transformer."""

    def is_outgrown(self) -> bool:
        labels = len(self._state.labels) > max(GROWTH * self._labels, self._labels + FEWEST_NEW_LABELS)
        texts = len(self._index.texts) - self._texts > (GROWTH - 1) * min(self._texts, HORIZON)
        # One that was made while the index was nearly empty is not worth keeping even for that long.
        was_early = 2 * self._texts < min(len(self._index.texts), HORIZON)
        return was_early or ((labels or texts) and self._rest.expired)

    def update(self) -> Snapshot:
        learner, reading = self._learner, Timer(READING_SECONDS)
        learner.follow_book(time.time())
        changed = False
        while (worked := learner.catch_up()) and not reading.expired:
            changed = True
        was_behind, self.is_behind = self.is_behind, worked
        if self._snapshot and not (changed or worked or was_behind):
            return self._snapshot
        # Many labels that wait for the transformer would hold everything up, so they are skimmed for now.
        learner.close_share = 0 if worked else self._share
        frozen = learner.predictor().frozen
        learner.close_share = self._share
        # Other threads use it, and the vector cache belongs to this one.
        self._snapshot, self.fitted_at = (
            Snapshot(Predictor(self._model, frozen), self._doubts()),
            time.monotonic(),
        )
        return self._snapshot

    def choose(self, size: int) -> tuple[list[Query], list[Query]]:
        """The most useful queries, best first, and a few audits."""
        predictor, state = (self._snapshot or self.update()).predictor, self._state
        drawn = self._index.texts.sample(CANDIDATES, self._rng)
        new = [each for each in drawn if is_new(state, each.key)]
        picks = self._selector.pick(predictor, state, new, size, time.time())
        return picks, self._audits(Predictor(self._model, predictor.frozen), new[:AUDITS_IN_STOCK])

    def read_ahead(self) -> None:
        """While there is nothing to learn, read a few typical reviews closely for the next rebuild."""
        texts, self._unread = self._unread[:READ_AHEAD], self._unread[READ_AHEAD:]
        if texts:
            skim_reader, close_reader = self._readers
            close_reader.read(skim_reader.read([each.text for each in texts])[1])

    def _audits(self, predictor: Predictor, drawn: list[Text]) -> list[Query]:
        labels, probabilities = predictor.predict([each.text for each in drawn])
        return [
            Query(
                id=each.key,
                review=each.review,
                text=each.text,
                reason="audit",
                label=label,
                probabilities=odds,
                drifts=self._state.drifts,
            )
            for each, label, odds in zip(
                drawn, labels, by_class(predictor.classes, probabilities), strict=True
            )
            if label is not None
        ]

    def _doubts(self) -> list[Doubt]:
        classes, doubts = self._learner.classes, []
        for key, odds in self._learner.left_out().items():
            label, guess = self._state.labels.get(key), int(odds.argmax())
            if label and label != classes[guess]:
                doubts.append(
                    (odds[classes.index(label)], Doubt(key, label, classes[guess], float(odds[guess])))
                )
        return [doubt for _, doubt in sorted(doubts)]
