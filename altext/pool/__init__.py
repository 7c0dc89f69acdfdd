"""Pick batches from a pool: of any features and classifier here, and of reviews in `selector`."""

from altext.pool.first_batches import FIRST_BATCHES, first_batch
from altext.pool.rows import UNLABELLED, Pool
from altext.pool.stopping import STOPPING_RULES, StoppingRule, make_stopping_rule
from altext.pool.strategies import STRATEGIES, PoolStrategy, make_strategy

__all__ = [
    "FIRST_BATCHES",
    "STOPPING_RULES",
    "STRATEGIES",
    "UNLABELLED",
    "Pool",
    "PoolStrategy",
    "StoppingRule",
    "first_batch",
    "make_stopping_rule",
    "make_strategy",
]
