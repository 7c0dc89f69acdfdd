"""The services' settings, in groups that commands combine. The docstrings are the command line's help."""

from altext_services.options.answers import OracleOptions, SimulationOptions
from altext_services.options.base import Options
from altext_services.options.bus import BusOptions
from altext_services.options.learner import LearnerOptions
from altext_services.options.pool import PoolOptions
from altext_services.options.service import IdleOptions, MetricsOptions, WaitOptions
from altext_services.options.source import RateOptions, SourceOptions
from altext_services.options.web import WebOptions

__all__ = [
    "BusOptions",
    "IdleOptions",
    "LearnerOptions",
    "MetricsOptions",
    "Options",
    "OracleOptions",
    "PoolOptions",
    "RateOptions",
    "Settings",
    "SimulationOptions",
    "SourceOptions",
    "WaitOptions",
    "WebOptions",
]


class Settings(
    WebOptions,
    PoolOptions,
    MetricsOptions,
    WaitOptions,
    IdleOptions,
    SimulationOptions,
    OracleOptions,
    RateOptions,
    SourceOptions,
    BusOptions,
    LearnerOptions,
):
    """Every setting, so that one file or one environment can serve all the commands."""
