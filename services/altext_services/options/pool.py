"""How a pool job picks its batches."""

from typing import Annotated, Any, Literal

from pydantic import Field

from altext_services.options.base import WITH_COMMAS, Options

LARGEST_BATCH = 5000


class PoolOptions(Options):
    batch: int = Field(default=100, ge=1, le=LARGEST_BATCH)
    """How many reviews a pool job asks about in each round."""
    rounds: int | None = Field(default=None, ge=1)
    """How many batches to ask for, each once the last is answered. By default 1, or with stop_when any."""
    pool_strategy: str = Field(default="default", min_length=1)
    """default, random, least-confidence, margin, entropy, probabilistic, committee-vote-entropy,
    committee-mean-entropy, committee-kl, dual, core-set, badge, typiclust, or package.module:Class."""
    pool_strategy_settings: dict[str, Any] = Field(default_factory=dict)
    """Arguments for the pool strategy's class."""
    first_batch: Literal["diverse", "random"] = "diverse"
    """How to pick in a project that has no label and no query yet."""
    stop_when: Annotated[tuple[str, ...], WITH_COMMAS] = ()
    """Rules, separated by commas, any of which ends the rounds: labels=N, kappa, change, uncertainty.
    The last three take a threshold too, as in kappa=0.99."""
