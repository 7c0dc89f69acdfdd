"""How a source is read and replayed."""

from pydantic import Field

from altext.sources.settings import SourceSettings
from altext_services.options.base import Options


class SourceOptions(Options, SourceSettings):
    pass


class RateOptions(Options):
    rate: float | None = Field(default=None, ge=0.001, le=1e9)
    """Reviews to send each second. By default, as many as possible."""
