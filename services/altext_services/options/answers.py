"""How simulated labelers answer."""

from typing import Annotated, Any

from pydantic import Field

from altext.annotators.simulated import NoisyAnnotator, simulated_annotators
from altext_services.options.base import WITH_COMMAS, SeedOptions

A_YEAR = 365 * 24 * 3600
MAX_ANNOTATORS = 1000


# The help shows a default as it is written here, and validation makes a tuple of it.
_ZERO: Any = Field(default=0, validate_default=True, min_length=1, max_length=MAX_ANNOTATORS)


class NoiseOptions(SeedOptions):
    annotators: int | None = Field(default=None, ge=1, le=MAX_ANNOTATORS)
    """How many simulated annotators answer. By default, as many as the noise or the delay has values."""
    label_noise: Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], WITH_COMMAS] = _ZERO
    """The chance that a simulated answer is wrong. Give one value for all annotators, one for each, or the
    two ends of an even spread, separated by commas."""


class TeamOptions(NoiseOptions):
    answers_per_hour: float | None = Field(default=None, gt=0)
    """The most queries that the simulated labelers answer in an hour, most useful first."""
    working_hours: float = Field(default=24, gt=0, le=24)
    """They work for this many hours at the start of each day (UTC)."""


class OracleOptions(TeamOptions):
    delay: Annotated[tuple[Annotated[float, Field(ge=0, le=A_YEAR)], ...], WITH_COMMAS] = _ZERO
    """Seconds that a simulated annotator takes to answer. Like the noise, it may be a list."""

    @property
    def answers_are_delayed(self) -> bool:
        return any(self.delay)

    def oracle_annotators(self) -> list[NoisyAnnotator]:
        return simulated_annotators(self.annotators, self.label_noise, self.delay, self.seed)


class SimulationOptions(TeamOptions):
    reviews_per_day: float | None = Field(default=None, ge=1)
    """Gives the simulation a clock, by which labelers work and queries expire."""
    label_delay: Annotated[tuple[Annotated[int, Field(ge=0, lt=2**63)], ...], WITH_COMMAS] = _ZERO
    """Reviews that pass before a simulated answer arrives. Like the noise, it may be a list."""
