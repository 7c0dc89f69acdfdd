"""Which reviews are worth a label."""

from altext.stream.strategies.choice import BUDGET_MANAGERS, STRATEGIES, make_strategy, strategy_for
from altext.stream.strategies.contract import Candidates, eagerness
from altext.stream.strategies.doubt import DoubtSampling

__all__ = [
    "BUDGET_MANAGERS",
    "STRATEGIES",
    "Candidates",
    "DoubtSampling",
    "eagerness",
    "make_strategy",
    "strategy_for",
]
