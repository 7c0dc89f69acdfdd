"""From a strategy's name and settings to the strategy."""

import inspect
import pkgutil
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
import yaml
from skactiveml import stream
from skactiveml.stream import budgetmanager

from altext.errors import AltextError
from altext.settings import LearnerSettings
from altext.stream.parzen import Parzen
from altext.stream.strategies.adapter import Adapter
from altext.stream.strategies.contract import Candidates, Strategy
from altext.stream.strategies.doubt import DoubtSampling, RandomSampling


def _classes_in(module: ModuleType, *, but: str) -> dict[str, Any]:
    found = {name: getattr(module, name) for name in module.__all__ if name != but}
    return {name: value for name, value in found.items() if inspect.isclass(value)}


OUR_STRATEGIES = {"default": DoubtSampling, "random": RandomSampling}
# The two that are left out are abstract.
STRATEGIES = OUR_STRATEGIES | _classes_in(stream, but="UncertaintyZliobaite")
BUDGET_MANAGERS = _classes_in(budgetmanager, but="EstimatedBudgetZliobaite")
# The learner's to give; a user who set them would only break the cap or the seed.
GIVEN = ("budget", "random_state", "classes", "budget_manager")


def make_strategy(
    name: str,
    budget: float,
    seed: int,
    settings: Mapping[str, Any] | None = None,
    manager_name: str | None = None,
    manager_settings: Mapping[str, Any] | None = None,
) -> Strategy:
    """Raises AltextError now for settings that would fail on the first review."""
    kind = _find(name, STRATEGIES, "strategy")
    manager = manager_name and _find(manager_name, BUDGET_MANAGERS, "budget manager")
    if manager_settings and not manager:
        raise AltextError("budget_manager_settings needs a budget_manager.")
    if manager and "budget_manager" not in inspect.signature(kind).parameters:
        raise AltextError(f"The strategy {name} takes no budget_manager.")

    def make(classes: int) -> Any:
        given = {
            # scikit-activeml refuses a budget of zero. The ledger still holds the real one.
            "budget": float(budget) or 1e-9,
            "random_state": seed,
            "classes": list(range(classes)),
            # Without this, the cognitive strategies leave most of the budget unspent.
            "force_full_budget": True,
        }
        if manager:
            given["budget_manager"] = _build(manager, given, manager_settings or {})
        return _build(kind, given, settings or {})

    try:
        if kind in OUR_STRATEGIES.values():
            ours: DoubtSampling = make(0)
            return ours
        _try_out(Adapter(make, DoubtSampling(budget), seed))
    except (TypeError, ValueError, AttributeError) as error:
        raise AltextError(f"The strategy {name} cannot run as it is set: {error}") from error
    return Adapter(make, DoubtSampling(budget, seed), seed)


def strategy_for(settings: LearnerSettings) -> Strategy:
    return make_strategy(
        *(settings.strategy, settings.budget, settings.seed, settings.strategy_settings),
        *(settings.budget_manager, settings.budget_manager_settings),
    )


def _find(name: str, known: Mapping[str, Any], what: str) -> Any:
    if found := [kind for known_name, kind in known.items() if known_name.lower() == name.lower()]:
        return found[0]
    if "." not in name and ":" not in name:
        raise AltextError(
            f"There is no {what} {name!r}. Choose one of: {', '.join(known)}; or give package.module:Class."
        )
    try:
        kind = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AltextError(
            f"Cannot import the {what} {name!r}: {error}. Install its package, or add it to PYTHONPATH."
        ) from None
    if not inspect.isclass(kind):
        raise AltextError(f"The {what} {name!r} is not a class.")
    return kind


def _build(kind: Any, given: Mapping[str, Any], chosen: Mapping[str, Any]) -> Any:
    parameters = inspect.signature(kind).parameters
    free = [name for name in parameters if name not in GIVEN]
    if unknown := [name for name in chosen if name not in free]:
        raise AltextError(
            f"{kind.__name__} has no setting {unknown[0]!r}. It has: {', '.join(free) or 'none'}."
        )
    values = {name: _typed(value, parameters[name].default) for name, value in chosen.items()}
    return kind(**{name: value for name, value in given.items() if name in parameters} | values)


def _typed(value: Any, default: Any = None) -> Any:
    """A config file's values arrive as text, and scikit-activeml refuses even 1 where it expects 1.0."""
    if isinstance(value, dict):
        return {key: _typed(each) for key, each in value.items()}
    if isinstance(default, float):
        return float(value)
    return yaml.safe_load(value) if isinstance(value, str) and not isinstance(default, str) else value


def _try_out(strategy: Strategy) -> None:
    points, everyone = np.array([[1, -1], [-1, 1]], np.float32), np.ones(2, bool)
    parzen = Parzen(points, np.eye(2, dtype=np.float32))
    candidates = Candidates(
        parzen.probabilities(points), np.ones(2), everyone, ~everyone, points, [parzen] * 2
    )
    strategy.consider(candidates, recovering=False)
    for row in range(2):
        strategy.wants(row, 1)
    strategy.finish()
