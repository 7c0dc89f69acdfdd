"""Keeps a running learner's model up to date, with no more fitting than is worth its time."""

import math
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from altext.labels.state import ProjectState
from altext.model.fitting import Fit, fit
from altext.model.statistics import Statistics, count
from altext.model.trainer import Trainer
from altext.model.training.training_set import TrainingSet
from altext.speed import on_one_thread
from altext.stream.parameters import RefitParameters
from altext.text.documents import Document, vectors_of


class _Basis(NamedTuple):
    """What a fit was made from, and how far the log and the stream had got."""

    training: TrainingSet
    revision: object
    labels: int
    reviews: int
    unread: int

    @property
    def archived(self) -> int:
        return int((~self.training.in_window).sum())

    def stands_in(self, later: "_Basis") -> bool:
        """Whether none of its labels has been withdrawn."""
        is_same = self.revision == later.revision and self.training.classes == later.training.classes
        return is_same or later.training.extends(self.training)


class Refitter:
    """A label that is withdrawn leaves every part of the model at the next `update`."""

    def __init__(self, trainer: Trainer, state: ProjectState, parameters: RefitParameters) -> None:
        self._trainer, self._state, self._parameters = trainer, state, parameters
        self.fit: Fit | None = None
        self.unread: list[Document] = []
        """Texts that the fit had to do without, since the close reader has not got to them."""
        self._read_since = 0
        # What the last fit, its statistics and its archive were each made from.
        self._fitted: _Basis
        self._counted: _Basis
        self._archived: _Basis

    @property
    def training(self) -> TrainingSet:
        return self._fitted.training

    @on_one_thread
    def update(self, most_reads: float = math.inf, *, eager: bool = False) -> Fit:
        """Read at most so many waiting texts, and refit if it is due; if `eager`, for any new label."""
        if self.fit is None or self._is_due(eager):
            training = self._trainer.training_set(self._state)
            self.unread = training.unread()
            self._read(most_reads)
            self.fit = self._refit(training.without_unread() if self.unread else training)
        else:
            self._read(most_reads)
        return self.fit

    def _read(self, most: float) -> None:
        first = len(self.unread) - math.ceil(min(most, len(self.unread)))
        self.unread, now = self.unread[:first], self.unread[first:]
        vectors_of(self._trainer.encoder, now)
        self._read_since += len(now)

    def _is_due(self, eager: bool) -> bool:
        p, then, sample = self._parameters, self._fitted, self._trainer.sample
        labels, examples = len(self._state.labels) - then.labels, len(then.training.examples)
        if then.revision != self._state.revision:
            return True
        if not set(islice(reversed(self._state.timeline.labels.values()), labels)) <= set(
            then.training.classes
        ):
            return True
        growth = p.label_growth + p.label_growth_per_character * examples * sample.mean_characters
        readings = sample.to_read_count - len(then.training.read_sample) - len(self.unread)
        return (
            labels > (0 if eager else min(growth * examples, self._trainer.window / 3))
            or (self._read_since > 0 and not self.unread)
            or readings + self._read_since
            > p.reading_growth * max(len(then.training.read_sample), examples / 2)
            or sample.added - then.reviews > self._statistics_growth(then) * len(then.training.sample)
        )

    def _refit(self, training: TrainingSet) -> Fit:
        trainer, sample = self._trainer, self._trainer.sample
        now = _Basis(training, self._state.revision, len(self._state.labels), sample.added, len(self.unread))
        statistics = self._statistics_for(now)
        self._fitted, self._read_since = now, 0
        return fit(training, trainer.encoder, trainer.parameters, statistics, echoes=False)

    def _statistics_for(self, now: _Basis) -> Statistics | None:
        """What can be kept of the last fit's: whatever is fresh enough, and rests on no withdrawn label."""
        kept, trainer = self.fit and self.fit.statistics, self._trainer
        if not (kept and self._counted.stands_in(now) and self._archived.stands_in(now)):
            self._counted = self._archived = now
            return None
        then, growth = self._counted, self._statistics_growth(self._counted)
        if (
            now.reviews - then.reviews > growth * len(then.training.sample)
            or len(now.training.examples) > (1 + growth) * len(then.training.examples)
            or (then.unread > len(then.training.read_sample) / 10 and not now.unread)
        ):
            self._counted = self._archived = now
            return count(now.training, trainer.encoder, trainer.parameters, kept.vocabulary)
        if (
            now.archived
            > (1 + self._parameters.archive_growth) * self._archived.archived + trainer.window / 20
        ):
            kept = replace(kept, archive=None)
        if kept.archive is None:
            self._archived = now
        return kept

    def _statistics_growth(self, then: _Basis) -> float:
        p, characters = self._parameters, len(then.training.sample) * self._trainer.sample.mean_characters
        return min(
            p.statistics_growth + p.statistics_growth_per_character * characters, p.most_statistics_growth
        )
