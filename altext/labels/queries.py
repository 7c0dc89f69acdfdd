"""A query's life.

    asked ──► pending ──an annotator's word──► answered ──every word retracted──► pending
                 │                                ▲
                 └──time──► expired ──late word───┘
                               └──a new query about the text──► pending

    answered, with fewer words than `votes` ──► short of votes ──enough words, or time──► answered

The first query about a text stands until it expires; others in that time change nothing. The exception has
the reason `vote`: it raises the standing query's `votes` and renews its time.

Anybody can answer a pending query. One that is short of votes needs somebody else, so nothing waits for it.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from heapq import nlargest

from altext.messages import Query, Reason

KEPT_PROBABILITIES = 3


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
    votes: int = 1
    """How many annotators are to answer."""
    logged_votes: int = 1
    votes_at_first: int = 1
    spoken: Collection[str] = ()
    """The annotators who have answered or skipped the text."""


class Queries:
    def __init__(self) -> None:
        self.count = 0
        self.standing: dict[str, StandingQuery] = {}
        """By text id, oldest first."""
        self.pending: dict[str, StandingQuery] = {}
        self.short_of_votes: dict[str, StandingQuery] = {}
        self.expired: set[str] = set()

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
        likeliest = query.probabilities
        if len(likeliest) > KEPT_PROBABILITIES:
            likeliest = {
                name: likeliest[name]
                for name in nlargest(KEPT_PROBABILITIES, likeliest, likeliest.__getitem__)
            }
        self.standing[query.id] = StandingQuery(
            *(number, query.id, query.review, query.reason, query.label),
            confidence=max(likeliest.values(), default=0.0),
            priority=query.priority,
            weight=query.weight,
            drifts=query.drifts,
            expires=expires,
            logged=logged,
            likeliest=likeliest,
            votes=votes,
            votes_at_first=query.votes,
            logged_votes=query.votes if logged else 1,
        )
        return True

    def mark(self, text_id: str, *, spoken: Collection[str]) -> None:
        self.expired.discard(text_id)
        if request := self.standing.get(text_id):
            request.spoken, words = spoken, len(spoken)
            for queue, belongs in (self.pending, not words), (self.short_of_votes, 0 < words < request.votes):
                if belongs:
                    queue[text_id] = request
                else:
                    queue.pop(text_id, None)

    def expire(self, now: float) -> None:
        for request in [request for request in self.pending.values() if request.expires <= now]:
            del self.pending[request.id]
            self.expired.add(request.id)
        for request in [request for request in self.short_of_votes.values() if request.expires <= now]:
            del self.short_of_votes[request.id]

    def drop_unlogged(self) -> None:
        """For a learner whose commit failed: nobody will ever see these."""
        for request in [request for request in self.pending.values() if not request.logged]:
            del self.pending[request.id], self.standing[request.id]
        for request in [each for each in self.short_of_votes.values() if each.votes > each.logged_votes]:
            request.votes = request.logged_votes
            del self.short_of_votes[request.id]

    def open(self) -> list[StandingQuery]:
        """The queries that want a word from somebody."""
        return [*self.short_of_votes.values(), *self.pending.values()]

    def by_usefulness(self) -> list[StandingQuery]:
        """The open queries in the order to serve them."""
        return sorted(self.open(), key=lambda request: (-request.priority, request.number))
