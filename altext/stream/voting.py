"""Spend part of a stream's budget on further votes."""

import math
from collections.abc import Callable
from itertools import islice

from altext.labels.disputes import Dispute, disputes, votes_at_first
from altext.labels.state import ProjectState
from altext.messages import Query
from altext.settings import LearnerSettings
from altext.stream.ledger import Ledger

# A label is open to a further vote until this many queries, and a full queue, have followed its own.
RECENT_QUERIES = 300
# However many labels are in doubt, new reviews keep the rest of the budget.
DISPUTES_SHARE = 0.5
MOST_SAVED = 5.0


class Voting:
    """For each batch: `plan`, then `pay` at the rows that are due, then `ask`."""

    def __init__(self, settings: LearnerSettings, state: ProjectState) -> None:
        self.follows: Callable[[str], bool] = lambda _: True
        """The text ids that are this learner's business. Replicas must share them out, or each would pay."""
        self.at_first = 1
        """How many votes this batch's new queries ask for."""
        self.due_at = math.inf
        """The row from which a further vote is due."""
        self._settings, self._state = settings, state
        self._allowance = self._gap = 0.0
        self._disputes: list[Dispute] = []
        self._found_after = -1
        self._due: list[Dispute] = []
        self._paid: list[tuple[int, Dispute]] = []

    def plan(self, reviews: int) -> None:
        settings, state = self._settings, self._state
        self.at_first, self.due_at, self._paid = 1, math.inf, []
        if max(settings.votes, settings.max_votes) == 1 or len(state.timeline.presence.annotators) < 2:
            return
        share = DISPUTES_SHARE if settings.votes == 1 else 1
        self._allowance = min(self._allowance, MOST_SAVED) + share * settings.budget * reviews
        awaited = sum(request.reason != "pool" for request in state.queries.short_of_votes.values())
        if (room := state.timeline.presence.room(settings.max_pending) - awaited) <= 0:
            return
        self.at_first = votes_at_first(state, settings.votes)
        if self._allowance >= 1:
            self._due = self._open_disputes()[: min(room, int(self._allowance))]
            if self._due:
                # All at once, they would leave no credit for the best of the batch's first reviews.
                self.due_at, self._gap = 0, reviews / len(self._due)

    def pay(self, row: int, ledger: Ledger) -> bool:
        if not ledger.spend():
            return False
        self._allowance -= 1
        self._paid.append((row, self._due[len(self._paid)]))
        self.due_at = self.due_at + self._gap if len(self._paid) < len(self._due) else math.inf
        return True

    def ask(self, now: float) -> list[tuple[int, Query]]:
        """Write the votes that were paid for in the state. Each comes with the row whose ledger paid."""
        expires = now + self._settings.expire_after
        asks = [(row, dispute.query(self._state, now, expires)) for row, dispute in self._paid]
        for _, query in asks:
            self._state.add_query(query, logged=False)
        return asks

    def _open_disputes(self) -> list[Dispute]:
        settings, state = self._settings, self._state
        if self._found_after != state.version:
            recent = islice(reversed(state.queries.standing.values()), RECENT_QUERIES + settings.max_pending)
            # A pool job pays for the votes on its own queries.
            own = (request for request in recent if request.reason != "pool")
            self._disputes = disputes(state, own, settings.votes, settings.max_votes)
            self._found_after = state.version
        standing = state.queries.standing
        # Looked up afresh, since a learner's own query is replaced when it is read from the log.
        unasked = (each for each in self._disputes if standing[each.request.id].votes < each.votes)
        return [each for each in unasked if self.follows(each.request.id)]
