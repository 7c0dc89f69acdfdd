"""Turn a strategy's wishes into queries, within the ledgers' credit and the labelers' time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from altext.labels.state import ProjectState
from altext.messages import Reason
from altext.settings import LearnerSettings
from altext.stream.auditing import AuditSchedule
from altext.stream.ledger import Ledger
from altext.stream.parameters import StreamParameters
from altext.stream.strategies import Candidates, eagerness, strategy_for
from altext.stream.voting import Voting
from altext.text.identity import text_id


class Choice(NamedTuple):
    row: int
    text_id: str
    reason: Reason
    priority: float
    weight: float


class Asker:
    def __init__(
        self,
        settings: LearnerSettings,
        state: ProjectState,
        parameters: StreamParameters,
        rng: np.random.Generator,
    ) -> None:
        self._settings = settings
        self._state = state
        self._strategy = strategy_for(settings)
        self.voting = Voting(settings, state)
        self._audits = AuditSchedule(settings, state, parameters.audits, rng)
        self._parameters = parameters.asking

    @property
    def longest_batch(self) -> int:
        """In a longer one, the batch's own queries would slow the strategy."""
        settings = self._settings
        return max(1, int(self._parameters.slowing * settings.max_pending / max(settings.budget, 1e-6)))

    def choose(
        self, texts: Sequence[str], ledgers: Sequence[Ledger], candidates: Candidates, *, audits_only: bool
    ) -> list[Choice]:
        """Each review earns credit for its own ledger, and only that ledger can pay for its label."""
        settings, state, strategy, audits = self._settings, self._state, self._strategy, self._audits
        # A pool job's queries are outside the stream's limits.
        budget, pending = (
            settings.budget,
            sum(each.reason != "pool" for each in state.queries.pending.values()),
        )
        voting = self.voting
        voting.plan(len(texts))
        votes = voting.at_first
        warm_up = settings.warm_up - max(state.queries.count, len(state.labels))
        calm = state.queries.count - state.timeline.last_change - self._parameters.recovery_labels
        # The strategy weighs all partitions' credit together; else each would hoard its own.
        spare = sum(ledger.credit for ledger in {id(ledger): ledger for ledger in ledgers}.values())
        spare -= min(self._parameters.most_saved, self._parameters.saved_share * max(calm, 0))
        pace = self._pace(pending)
        strategy.consider(candidates, recovering=calm < 0 < state.drifts)
        audit_at = audits.plan(len(texts), pace / votes, candidates.probabilities.shape[1])

        choices: dict[str, Choice] = {}
        for row, (ledger, blank) in enumerate(zip(ledgers, candidates.blank.tolist(), strict=True)):
            ledger.earn(budget)
            spare += budget
            if row >= voting.due_at:
                spare -= voting.pay(row, ledger)
            wanted = not audits_only and strategy.wants(row, pace * eagerness(spare / votes) / votes)
            reason: Reason
            if len(choices) < warm_up:
                reason = "warm-up"
            elif row >= audit_at:
                reason = "audit"
            elif wanted:
                reason = "strategy"
            else:
                continue
            if blank or ledger.credit < votes or pending + len(choices) >= settings.max_pending:
                continue
            if (
                (digest := text_id(texts[row])) in choices
                or not state.may_ask(digest)
                or not ledger.spend(votes)
            ):
                continue
            priority = strategy.granted(row) if reason == "strategy" else 1.0
            choices[digest] = Choice(row, digest, reason, priority, audits.weight if reason == "audit" else 1)
            spare -= votes
            pace = self._pace(pending + len(choices))
            if reason == "audit":
                audit_at = audits.taken(row)
        audits.finish(len(texts))
        strategy.finish()
        return list(choices.values())

    def _pace(self, pending: int) -> float:
        """From 1 to 0 as the queue fills. It settles where queries are made as fast as they are answered."""
        p, filled = self._parameters, pending / self._settings.max_pending
        return min(1.0, max(0.0, (p.stopping - filled) / (p.stopping - p.slowing))) ** 2
