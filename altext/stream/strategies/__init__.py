"""Which reviews are worth a label."""

from altext.stream.strategies.choice import BUDGET_MANAGERS, STRATEGIES, strategy_for, strategy_maker
from altext.stream.strategies.contract import Candidates, eagerness
from altext.stream.strategies.doubt import DoubtSampling

__all__ = [
    "BUDGET_MANAGERS",
    "STRATEGIES",
    "Candidates",
    "DoubtSampling",
    "eagerness",
    "strategy_for",
    "strategy_maker",
]
