"""When the next audit is due. Its place in the stream decides, never what a review says."""

import math

import numpy as np

from altext.labels.state import ProjectState
from altext.settings import LearnerSettings
from altext.stream.parameters import AuditParameters


class AuditSchedule:
    """Audits are a share of what labelers can answer. They go on through the night, if more thinly."""

    def __init__(
        self,
        settings: LearnerSettings,
        state: ProjectState,
        parameters: AuditParameters,
        rng: np.random.Generator,
    ) -> None:
        self._settings, self._state, self._rng = settings, state, rng
        self._parameters = parameters
        # Reviews, and the same weighted by the queue's pace, over the last half queue of queries.
        self._reviews = self._paced_reviews = 1.0
        self._chance = 0.0
        # How far the next audit is from the start of the batch, in mean gaps between audits.
        self._distance = rng.random()
        self._checks = 0

    @property
    def weight(self) -> float:
        """How many reviews an audit now stands for."""
        return round(1 / self._chance, 1) if self._chance else 1.0

    def plan(self, reviews: int, pace: float, classes: int) -> float:
        """The row of a batch from which an audit is due."""
        settings, state, p = self._settings, self._state, self._parameters
        fade = math.exp(-2 * pace * settings.budget * reviews / settings.max_pending)
        self._reviews = fade * self._reviews + reviews
        self._paced_reviews = fade * self._paced_reviews + pace * reviews
        begun = len(state.labels) >= p.labels_before + p.labels_before_per_class * classes
        self._chance = begun * p.share * settings.budget * self._paced_reviews / self._reviews
        self._checks = 0
        if state.timeline.drift.suspicious:
            self._checks = p.checks - sum(each.reason == "audit" for each in state.queries.pending.values())
        return self._due_at()

    def taken(self, row: int) -> float:
        """The row from which the next audit is due."""
        self._checks -= 1
        # Gaps that vary cannot fall into step with a stream that repeats itself.
        self._distance = row * self._chance + self._rng.uniform(0.5, 1.5)
        return self._due_at()

    def finish(self, reviews: int) -> None:
        self._distance -= reviews * self._chance

    def _due_at(self) -> float:
        if self._checks > 0:
            return 0
        return self._distance / self._chance if self._chance else math.inf
