"""When simulated labelers take queries up. What they answer is the annotator's business."""

from dataclasses import dataclass, field

from altext.queries import Queries, Request

HOUR, DAY = 3600, 24 * 3600


@dataclass
class Team:
    answers_per_hour: float | None = None
    """By default, any number."""
    hours: float = 24
    """They work this many at the start of each day."""
    is_behind: bool = field(default=False, init=False)
    """Some pending queries have not been taken up."""
    _taken: set[int] = field(default_factory=set, init=False)
    _worked: float | None = field(default=None, init=False)
    _allowance: float = field(default=0.0, init=False)

    def take(self, queries: Queries, now: float) -> list[Request]:
        """The pending queries that they have had time for since the last call, most useful first."""
        worked = now // DAY * self.hours + min(now % DAY / HOUR, self.hours)
        hours, self._worked = max(0.0, worked - (worked if self._worked is None else self._worked)), worked
        self._taken &= {request.number for request in queries.pending.values()}
        # With time for everything, order does not matter, and answers keep that of the stream.
        queue = queries.by_usefulness() if self.answers_per_hour else queries.pending.values()
        waiting = [request for request in queue if request.number not in self._taken]
        count = len(waiting) if hours or now % DAY < self.hours * HOUR else 0
        if self.answers_per_hour:
            # Idle time cannot be saved up.
            self._allowance = min(self._allowance + hours * self.answers_per_hour, len(waiting) + 1)
            count = min(count, int(self._allowance))
            self._allowance -= count
        self.is_behind = count < len(waiting)
        self._taken.update(request.number for request in waiting[:count])
        return waiting[:count]
