"""How a pool job picks its batches."""

from altext_services.options.base import Options


class PoolOptions(Options):
    pass
