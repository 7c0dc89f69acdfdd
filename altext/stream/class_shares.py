"""Follows a project's labels for signs that one class has become commoner than the model thinks."""

from itertools import islice

from altext.arrays import Floats
from altext.labels.state import ProjectState
from altext.model.calibration import filled_in
from altext.monitoring.prior_shift import PriorShift, PriorShiftParameters


class ClassShares:
    """It reads only what queries have logged, so a learner that restarts comes to the same."""

    def __init__(self, state: ProjectState, parameters: PriorShiftParameters) -> None:
        self._state, self._parameters = state, parameters
        self._basis: object = None
        self._shift, self._labels = PriorShift(0, parameters), 0

    def adjust(self, probabilities: Floats, classes: tuple[str, ...]) -> Floats:
        state, timeline = self._state, self._state.timeline
        if self._basis != (basis := (state.revision, classes)):
            self._basis, self._shift, self._labels = basis, PriorShift(len(classes), self._parameters), 0
        new = list(islice(reversed(timeline.labels.items()), len(timeline.labels) - self._labels))
        self._labels, numbers = len(timeline.labels), {name: number for number, name in enumerate(classes)}
        standing, drifts = state.queries.standing, state.drifts
        asked = [(standing[key], label) for key, label in reversed(new) if key in standing]
        # A pool's reviews come in no order of time, and how an earlier concept's model fared says nothing.
        asked = [
            (query, label) for query, label in asked if query.reason != "pool" and query.drifts == drifts
        ]
        for _, label in asked[: -self._parameters.memory]:
            self._shift.observe(numbers[label], None)
        if recent := asked[-self._parameters.memory :]:
            predicted = filled_in([query.raw for query, _ in recent], numbers)
            for (query, label), raw in zip(recent, predicted, strict=True):
                self._shift.observe(numbers[label], raw if len(query.raw) > 1 else None)
        return self._shift.apply(probabilities)
