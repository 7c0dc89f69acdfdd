"""Which reviews are worth a label."""

from altext.settings import LearnerSettings
from altext.stream.strategies.contract import Candidates, Strategy, eagerness
from altext.stream.strategies.doubt import Chance, Doubt

__all__ = ["Candidates", "eagerness", "strategy_for"]


def strategy_for(settings: LearnerSettings) -> Strategy:
    """Raises AltextError now for settings that would fail on the first review."""
    ours = {"default": Doubt, "random": Chance}.get(settings.strategy.lower())
    if ours and not (
        settings.strategy_settings or settings.budget_manager or settings.budget_manager_settings
    ):
        return ours(settings.budget, settings.seed)
    # Importing scikit-activeml would double the time to start.
    from altext.stream.strategies.library import adapted_strategy

    return adapted_strategy(settings)
