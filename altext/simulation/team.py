"""When simulated labelers take queries up, and who takes which. What they answer is their own business."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from altext.annotators.simulated import NoisyAnnotator
from altext.labels.queries import Queries, StandingQuery

HOUR, DAY = 3600, 24 * 3600
ONE_ANNOTATOR = (NoisyAnnotator(noise=0, seed=0),)


class Task(NamedTuple):
    """One annotator's part in a query."""

    id: str
    review: str
    annotator: NoisyAnnotator


@dataclass
class SimulatedTeam:
    answers_per_hour: float | None = None
    """For all of them together. By default, any number."""
    hours: float = 24
    """They work this many at the start of each day."""
    is_behind: bool = field(default=False, init=False)
    """Some open queries have not been taken up."""
    _taken: dict[int, set[str]] = field(default_factory=dict, init=False)
    _worked: float | None = field(default=None, init=False)
    _allowance: float = field(default=0.0, init=False)

    def take(
        self, queries: Queries, now: float, annotators: Sequence[NoisyAnnotator] = ONE_ANNOTATOR
    ) -> list[Task]:
        """The votes that they have had time for since the last call, most useful first."""
        worked = now // DAY * self.hours + min(now % DAY / HOUR, self.hours)
        hours, self._worked = max(0.0, worked - (worked if self._worked is None else self._worked)), worked
        # With time for everything, order does not matter, and answers keep that of the stream.
        queue = queries.by_usefulness() if self.answers_per_hour else queries.open()
        self._taken = {each.number: self._taken[each.number] for each in queue if each.number in self._taken}
        tasks = (task for request in queue for task in self._tasks(request, annotators))
        if self.answers_per_hour:
            self._allowance += hours * self.answers_per_hour
        waiting = list(islice(tasks, int(self._allowance) + 1 if self.answers_per_hour else None))
        count = len(waiting) if hours or now % DAY < self.hours * HOUR else 0
        if self.answers_per_hour:
            # Idle time cannot be saved up.
            self._allowance = min(self._allowance, len(waiting) + 1)
            count = min(count, int(self._allowance))
            self._allowance -= count
        self.is_behind = count < len(waiting)
        for task in waiting[:count]:
            self._taken.setdefault(queries.standing[task.id].number, set()).add(task.annotator.name)
        return waiting[:count]

    def _tasks(self, request: StandingQuery, annotators: Sequence[NoisyAnnotator]) -> list[Task]:
        taken = self._taken.get(request.number, ())
        if len(taken) >= request.votes:
            return []
        spoken = {*request.spoken, *taken}
        if len(annotators) > 1:
            # Each text has an order of its own, so a restart gives its votes to the same annotators.
            annotators = random.Random(f"{annotators[0].seed} {request.id}").sample(
                annotators, len(annotators)
            )
        free = [Task(request.id, request.review, each) for each in annotators if each.name not in spoken]
        return free[: max(0, request.votes - len(spoken))]
