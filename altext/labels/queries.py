"""A query's life.

    asked ──► pending ──an annotation──► answered ──every annotation retracted──► pending
                 │                          ▲
                 └──time──► expired ──late annotation
                               └──a new query about the text──► pending

    answered, by fewer annotators than `votes` ──► short of votes ──enough of them, or time──► answered

The first query about a text stands until it expires; others in that time change nothing. The exception has
the reason `vote`: it raises the standing query's `votes` and renews its time.

Anybody can answer a pending query. One that is short of votes needs somebody else, so nothing waits for it.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from altext.messages import Query, Reason, likeliest_three

Stage = Literal["pending", "short of votes", "answered", "expired"]
ON_EXPIRY: dict[Stage, Stage] = {"pending": "expired", "short of votes": "answered"}


@dataclass(slots=True)
class StandingQuery:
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
    likeliest: dict[str, float]
    """The largest of its probabilities."""
    raw: dict[str, float]
    votes: int = 1
    """How many annotators are to answer."""
    logged_votes: int = 1
    votes_at_first: int = 1
    spoken: Collection[str] = ()
    """The annotators who have answered or skipped the text."""

    @property
    def prediction(self) -> tuple[object, ...]:
        """All that its label is judged against."""
        return self.number, self.reason, self.label, self.confidence, self.drifts


class Queries:
    """Each of the collections is by text id, oldest first."""

    def __init__(self) -> None:
        self.count = 0
        self.standing: dict[str, StandingQuery] = {}
        self.pending: dict[str, StandingQuery] = {}
        self.short_of_votes: dict[str, StandingQuery] = {}
        self.expired: dict[str, StandingQuery] = {}
        self._stages: dict[Stage, dict[str, StandingQuery]] = {
            "pending": self.pending,
            "short of votes": self.short_of_votes,
            "expired": self.expired,
        }

    def add(self, query: Query, *, logged: bool) -> bool:
        """Say whether the query stands. A learner's own yields to one that is on the log."""
        earlier, number = self.standing.get(query.id), self.count
        expires = math.inf if query.expires is None else query.expires
        if earlier and query.reason == "vote":
            if logged:
                earlier.logged_votes = max(earlier.logged_votes, query.votes)
            if query.votes <= earlier.votes:
                return False
            earlier.votes, earlier.expires = query.votes, expires
            return True
        votes = query.votes
        if earlier is None or query.time >= earlier.expires:
            self.standing.pop(query.id, None)
            self.count += 1
        elif logged and not earlier.logged:
            number = earlier.number
            # Its answer may have been read first, and a further vote paid for already.
            if earlier.votes > max(votes, earlier.votes_at_first):
                votes, expires = earlier.votes, earlier.expires
        else:
            return False
        likeliest = likeliest_three(query.probabilities)
        self.standing[query.id] = StandingQuery(
            *(number, query.id, query.review, query.reason, query.label),
            confidence=max(likeliest.values(), default=0.0),
            priority=query.priority,
            weight=query.weight,
            drifts=query.drifts,
            expires=expires,
            logged=logged,
            likeliest=likeliest,
            raw=likeliest_three(query.raw) or likeliest,
            votes=votes,
            votes_at_first=query.votes,
            logged_votes=query.votes if logged else 1,
        )
        return True

    def mark(self, text_id: str, *, spoken: Collection[str]) -> None:
        if query := self.standing.get(text_id):
            query.spoken = spoken
            answered: Stage = "short of votes" if len(spoken) < query.votes else "answered"
            self._move(query, answered if spoken else "pending")

    def expire(self, now: float) -> None:
        for stage, following in ON_EXPIRY.items():
            for query in [each for each in self._stages[stage].values() if each.expires <= now]:
                self._move(query, following)

    def drop_unlogged(self) -> None:
        """For a learner whose commit failed: nobody will ever see these."""
        for query in [each for each in self.pending.values() if not each.logged]:
            del self.pending[query.id], self.standing[query.id]
        for query in [each for each in self.short_of_votes.values() if each.votes > each.logged_votes]:
            query.votes = query.logged_votes
            self._move(query, "answered")

    def open(self) -> list[StandingQuery]:
        """The queries that want an answer from somebody."""
        return [*self.short_of_votes.values(), *self.pending.values()]

    def by_usefulness(self) -> list[StandingQuery]:
        """The open queries in the order to serve them."""
        return sorted(self.open(), key=lambda query: (-query.priority, query.number))

    def _move(self, query: StandingQuery, to: Stage) -> None:
        for stage, queries in self._stages.items():
            if stage == to:
                queries[query.id] = query
            else:
                queries.pop(query.id, None)
