"""Turn a strategy's wishes into queries, within the ledgers' credit."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, Mask
from altext.messages import Reason
from altext.settings import LearnerSettings
from altext.stream.ledger import Ledger
from altext.stream.strategies import make_strategy
from altext.text.identity import text_id

# Doubtful reviews say little about how far a confident prediction can be trusted; random ones do.
AUDIT_SHARE = 0.1
# Audits begin after this many labels, and this many for each class: until then each label is too precious.
LABELS_BEFORE_AUDITS = 80
LABELS_BEFORE_AUDITS_PER_CLASS = 5


class Ask(NamedTuple):
    row: int
    text_id: str
    reason: Reason


class Asker:
    def __init__(self, settings: LearnerSettings, rng: np.random.Generator) -> None:
        self._settings = settings
        self._rng = rng
        self._strategy = make_strategy(settings.strategy, settings.budget, settings.seed)
        self._asked: set[str] = set()
        self._audit_owed = False

    def mark_asked(self, text_ids: Iterable[str]) -> None:
        self._asked.update(text_ids)

    def choose(
        self,
        texts: Sequence[str],
        ledgers: Sequence[Ledger],
        probabilities: Floats,
        weights: Floats,
        fresh: Mask,
        blank: Mask,
    ) -> list[Ask]:
        """Each review earns credit for its own ledger, and only that ledger can pay for its label."""
        budget = self._settings.budget
        utilities = self._strategy.utilities(probabilities, weights)
        needed = np.where(blank, np.nan, self._strategy.credit_needed(utilities))
        self._strategy.remember(utilities[fresh])
        auditing = (
            len(self._asked) >= LABELS_BEFORE_AUDITS + LABELS_BEFORE_AUDITS_PER_CLASS * probabilities.shape[1]
        )
        audits = self._rng.random(len(texts)) < auditing * AUDIT_SHARE * budget
        # The strategy weighs all partitions' credit together; else each would hoard its own reserve.
        credit = sum(ledger.credit for ledger in {id(ledger): ledger for ledger in ledgers}.values())

        asks = []
        rows = zip(ledgers, needed.tolist(), audits.tolist(), blank.tolist(), strict=True)
        for row, (ledger, price, audit, is_blank) in enumerate(rows):
            ledger.earn(budget)
            credit += budget
            self._audit_owed |= audit
            reason: Reason
            if len(self._asked) < self._settings.warm_up:
                reason = "warm-up"
            elif self._audit_owed:
                reason = "audit"
            elif credit >= price:
                reason = "strategy"
            else:
                continue
            if is_blank or ledger.credit < 1 or (digest := text_id(texts[row])) in self._asked:
                continue
            if ledger.spend():
                credit -= 1
                self._audit_owed = False
                self._asked.add(digest)
                asks.append(Ask(row, digest, reason))
        return asks
