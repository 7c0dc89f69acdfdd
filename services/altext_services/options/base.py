"""What every group of settings shares."""

from pydantic import BaseModel, ConfigDict, Field


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class SeedOptions(Options):
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds every random choice."""
