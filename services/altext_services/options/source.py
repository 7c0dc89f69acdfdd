"""How a source is read and replayed."""

from pydantic import Field

from altext_services.options.base import Options, SeedOptions


class SourceOptions(SeedOptions):
    limit: int | None = Field(default=None, ge=1, lt=2**63)
    """Take only this many reviews, after any shuffle."""
    shuffle: bool = False
    """Shuffle a file by the seed. The built-in sources always are."""
    text_column: str = "text"
    """The column that holds the text."""
    label_column: str | None = None
    """The column that holds the labels, if it is not named 'label'."""


class RateOptions(Options):
    rate: float | None = Field(default=None, ge=0.001, le=1e9)
    """Reviews to send each second. By default, as many as possible."""
