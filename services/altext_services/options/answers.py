"""How simulated labelers answer."""

from pydantic import Field

from altext_services.options.base import SeedOptions

A_YEAR = 365 * 24 * 3600


class NoiseOptions(SeedOptions):
    label_noise: float = Field(default=0, ge=0, le=1)
    """The chance that a simulated answer is wrong."""


class TeamOptions(NoiseOptions):
    answers_per_hour: float | None = Field(default=None, gt=0)
    """The most queries that the simulated labelers answer in an hour, most useful first."""
    working_hours: float = Field(default=24, gt=0, le=24)
    """They work for this many hours at the start of each day (UTC)."""


class OracleOptions(TeamOptions):
    delay: float = Field(default=0, ge=0, le=A_YEAR)
    """Seconds that the simulated oracle takes to answer."""

    @property
    def answers_are_delayed(self) -> bool:
        return bool(self.delay)


class SimulationOptions(TeamOptions):
    reviews_per_day: float | None = Field(default=None, ge=1)
    """Gives the simulation a clock, by which labelers work and queries expire."""
    label_delay: int = Field(default=0, ge=0)
    """Reviews that pass before a simulated answer arrives."""
