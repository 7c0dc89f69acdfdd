"""From a pool strategy's name and settings to the strategy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from altext.errors import AltextError
from altext.plugins import build_class, find_class
from altext.pool.rows import UNLABELLED, Pool
from altext.pool.strategies import committee, diversity, uncertainty
from altext.pool.strategies.contract import PoolStrategy, Ranking
from altext.pool.strategies.coverage import DoubtAndCoverage
from altext.pool.strategies.dual import Dual
from altext.pool.strategies.foreign import Foreign

__all__ = ["STRATEGIES", "PoolStrategy", "Ranking", "make_strategy"]

STRATEGIES: dict[str, type[PoolStrategy]] = {
    "default": DoubtAndCoverage,
    "random": diversity.Random,
    "least-confidence": uncertainty.LeastConfidence,
    "margin": uncertainty.Margin,
    "entropy": uncertainty.Entropy,
    "probabilistic": uncertainty.Probabilistic,
    "committee-vote-entropy": committee.VoteEntropy,
    "committee-mean-entropy": committee.MeanEntropy,
    "committee-kl": committee.Divergence,
    "dual": Dual,
    "core-set": diversity.CoreSet,
    "badge": diversity.Badge,
    "typiclust": diversity.TypiClust,
}


def make_strategy(name: str, seed: int = 0, settings: Mapping[str, Any] | None = None) -> PoolStrategy:
    """`name` may also be package.module:Class, of a PoolStrategy or of scikit-activeml's kind."""
    kind = find_class(
        name if "." in name or ":" in name else name.replace("_", "-"), STRATEGIES, "pool strategy"
    )
    if not (issubclass(kind, PoolStrategy) or hasattr(kind, "query")):
        raise AltextError(f"{name} is not a pool strategy: it is no PoolStrategy, and has no method query.")
    try:
        made = build_class(kind, {"random_state": seed}, settings or {})
        if settings and kind in STRATEGIES.values():
            _try_out(build_class(kind, {"random_state": seed}, settings))
    except (TypeError, ValueError) as error:
        raise AltextError(f"The pool strategy {name} cannot run as it is set: {error}") from error
    return made if isinstance(made, PoolStrategy) else Foreign(made, seed)


def _try_out(strategy: PoolStrategy) -> None:
    """A bad setting should show now, and not after a long pool has been read."""
    points = np.random.default_rng(0).random((40, 2))
    strategy.pick(Pool(points, [0, 1] * 10 + [UNLABELLED] * 20, 2), 1)
