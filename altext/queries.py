"""A query's life.

    asked ──► pending ──an annotator's word──► answered ──every word retracted──► pending
                 │                                ▲
                 └──time──► expired ──late word───┘
                               └──a new query about the text──► pending

The first query about a text stands until it expires; others in that time change nothing.
"""

import math
from dataclasses import dataclass

from altext.messages import Query, Reason


@dataclass(slots=True)
class Request:
    """What is kept of a query."""

    number: int
    """Counts the queries that stood before it."""
    id: str
    review: str
    reason: Reason
    label: str | None
    confidence: float
    priority: float
    weight: float
    drifts: int
    expires: float
    logged: bool


class Queries:
    def __init__(self) -> None:
        self.count = 0
        self.standing: dict[str, Request] = {}
        """By text id, oldest first."""
        self.pending: dict[str, Request] = {}
        self.expired: set[str] = set()

    def add(self, query: Query, *, logged: bool) -> bool:
        """Say whether the query stands. A learner's own yields to one that is on the log."""
        earlier, number = self.standing.get(query.id), self.count
        if earlier is None or query.time >= earlier.expires:
            self.standing.pop(query.id, None)
            self.count += 1
        elif logged and not earlier.logged:
            number = earlier.number
        else:
            return False
        self.standing[query.id] = Request(
            *(number, query.id, query.review, query.reason, query.label),
            confidence=max(query.probabilities.values(), default=0.0),
            priority=query.priority,
            weight=query.weight,
            drifts=query.drifts,
            expires=math.inf if query.expires is None else query.expires,
            logged=logged,
        )
        return True

    def mark(self, text_id: str, *, answered: bool) -> None:
        self.expired.discard(text_id)
        if answered:
            self.pending.pop(text_id, None)
        elif text_id in self.standing:
            self.pending[text_id] = self.standing[text_id]

    def expire(self, now: float) -> None:
        for request in [request for request in self.pending.values() if request.expires <= now]:
            del self.pending[request.id]
            self.expired.add(request.id)

    def drop_unlogged(self) -> None:
        """For a learner whose commit failed: nobody will ever see these."""
        for request in [request for request in self.pending.values() if not request.logged]:
            del self.pending[request.id], self.standing[request.id]

    def by_usefulness(self) -> list[Request]:
        """The pending queries in the order to serve them."""
        return sorted(self.pending.values(), key=lambda request: (-request.priority, request.number))
