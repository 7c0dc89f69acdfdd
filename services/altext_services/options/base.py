"""What every group of settings shares."""

from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _split_at_commas(value: Any) -> Any:
    """A list of several is taken as it is, so its items may hold commas."""
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return value if isinstance(value, list | tuple) else [value]


WITH_COMMAS = BeforeValidator(_split_at_commas)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class SeedOptions(Options):
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds every random choice."""
