"""How simulated labelers answer."""

from pydantic import Field

from altext_services.options.base import SeedOptions

A_YEAR = 365 * 24 * 3600


class NoiseOptions(SeedOptions):
    label_noise: float = Field(default=0, ge=0, le=1)
    """The chance that a simulated answer is wrong."""


class OracleOptions(NoiseOptions):
    delay: float = Field(default=0, ge=0, le=A_YEAR)
    """Seconds that the simulated oracle takes to answer."""


class SimulationOptions(NoiseOptions):
    label_delay: int = Field(default=0, ge=0)
    """Reviews that pass before a simulated answer arrives."""
