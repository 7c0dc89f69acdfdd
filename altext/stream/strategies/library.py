"""scikit-activeml's strategies and budget managers, and users' own, by name and with their settings."""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from skactiveml import stream
from skactiveml.stream import budgetmanager

from altext.errors import AltextError
from altext.model.parzen import fit_parzen
from altext.plugins import build_class, find_class
from altext.settings import LearnerSettings
from altext.stream.strategies.adapter import Adapter
from altext.stream.strategies.contract import Candidates, Strategy
from altext.stream.strategies.doubt import Doubt
from altext.stream.strategies.exported import DoubtSampling, RandomSampling


def _classes_in(module: ModuleType, *, but: str) -> dict[str, Any]:
    found = {name: getattr(module, name) for name in module.__all__ if name != but}
    return {name: value for name, value in found.items() if inspect.isclass(value)}


OUR_STRATEGIES = {"default": DoubtSampling, "random": RandomSampling}
# The two that are left out are abstract.
STRATEGIES = OUR_STRATEGIES | _classes_in(stream, but="UncertaintyZliobaite")
BUDGET_MANAGERS = _classes_in(budgetmanager, but="EstimatedBudgetZliobaite")


def strategy_maker(settings: LearnerSettings) -> Callable[[int], Any]:
    """A function from the number of classes to the bare strategy, with no cap round it."""
    kind = find_class(settings.strategy, STRATEGIES, "strategy")
    manager = settings.budget_manager and find_class(
        settings.budget_manager, BUDGET_MANAGERS, "budget manager"
    )
    if settings.budget_manager_settings and not manager:
        raise AltextError("budget_manager_settings needs a budget_manager.")
    if manager and "budget_manager" not in inspect.signature(kind).parameters:
        raise AltextError(f"The strategy {settings.strategy} takes no budget_manager.")

    def make(classes: int) -> Any:
        given = {
            # scikit-activeml refuses a budget of zero. The ledger still holds the real one.
            "budget": float(settings.budget) or 1e-9,
            "random_state": settings.seed,
            "classes": list(range(classes)),
            # Without this, the cognitive strategies leave most of the budget unspent.
            "force_full_budget": True,
        }
        if manager:
            given["budget_manager"] = build_class(manager, given, settings.budget_manager_settings)
        return build_class(kind, given, settings.strategy_settings)

    return make


def adapted_strategy(settings: LearnerSettings) -> Strategy:
    make, budget, seed = strategy_maker(settings), settings.budget, settings.seed
    try:
        if isinstance(ours := make(2), Doubt):
            return ours
        _try_out(Adapter(make, Doubt(budget), seed))
    except (TypeError, ValueError, AttributeError) as error:
        raise AltextError(f"The strategy {settings.strategy} cannot run as it is set: {error}") from error
    return Adapter(make, Doubt(budget, seed), seed)


def _try_out(strategy: Strategy) -> None:
    points, everyone = np.array([[1, -1], [-1, 1]], np.float32), np.ones(2, bool)
    parzen = fit_parzen(points, np.eye(2, dtype=np.float32))
    candidates = Candidates(
        parzen.probabilities(points), np.ones(2), everyone, ~everyone, points, [parzen] * 2
    )
    strategy.consider(candidates, recovering=False)
    for row in range(2):
        strategy.wants(row, 1)
    strategy.finish()
