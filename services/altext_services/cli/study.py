"""The study command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from pydantic import Field

from altext_services.options.base import Options

Switch = Annotated[bool, Parameter(negative=())]


class Overrides(Options):
    """These overrule the study's file."""

    source: str | None = None
    """A file or folder of labelled reviews, imdb, or rotten-tomatoes, in place of the study's own."""
    text_column: str | None = None
    """The name or number of the column of texts."""
    label_column: str | None = None
    """The name or number of the column of labels."""
    time_column: str | None = None
    """The name or number of the column of times, for arms in time order."""
    label_map: str | None = None
    """Turns labels into classes, as in '1-2=negative,4-5=positive'. Other rows are left out."""
    encoding: str | None = None
    """The file's encoding, such as cp1252 or utf-16."""
    limit: int | None = Field(default=None, ge=1, lt=2**63)
    """Take a random sample of this many texts."""
    seeds: int | None = Field(default=None, ge=1)
    """How many times to run each arm."""


@Parameter(name="*")
class StudyFlags(Overrides):
    only: tuple[str, ...] = ()
    """Run only the group of arms with this name. May be repeated."""
    out: Path | None = None
    """The folder for the report, the tables and the runs. By default, one in altext-studies."""
    jobs: int | None = Field(default=None, ge=1, le=1024)
    """How many processes to run. By default, one for each core."""
    fresh: Switch = False
    """Run everything again, even what the folder already holds."""
    as_json: Annotated[Switch, Parameter(name="--json")] = False
    """Print the result as one JSON object."""


def study(config: str | None = None, /, *, flags: StudyFlags | None = None) -> None:
    """
    Parameters
    ----------
    config
        A YAML file, or the name or number of a bundled study. Without it, those are listed.
    """
    from altext_services.cli import studying

    flags = flags or StudyFlags()
    if config is None:
        studying.list_studies(flags.as_json)
    else:
        overrides = flags.model_dump(include=set(Overrides.model_fields), exclude_none=True)
        studying.conduct(config, overrides, flags)
