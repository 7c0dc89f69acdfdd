"""The commands that serve the web page."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from pydantic import Field

from altext.settings import DEFAULT_MODEL
from altext_services import options
from altext_services.cli.commands import SourceName
from altext_services.cli.flags import Flags, LearnerFlags

NO_FLAG = Parameter(parse=False)


class PageFlags(Flags, options.MetricsOptions, options.WebOptions):
    guidelines: Path | None = None
    """A text file of guidelines to show beside each review. They can be edited on the page too."""


class WebFlags(PageFlags, options.BusOptions):
    model: str = Field(default=DEFAULT_MODEL, min_length=1)
    """The text model, if it is not where the learner has it."""


class LabelFlags(PageFlags, options.SourceOptions, LearnerFlags, options.BusOptions):
    project: Annotated[str, Parameter(show_default=False)] = "altext"
    """By default it is named after the file."""
    out: Path | None = None
    """On leaving, write every row with its label or prediction to this file."""
    browser: bool = True
    """Open the page in a browser."""
    pool_strategy: Annotated[str, Parameter(name="--strategy")] = Field(default="default", min_length=1)
    """How the next reviews are chosen: any strategy that 'altext pool' takes."""
    close_read: float | None = Field(default=None, ge=0, le=1)  # type: ignore[assignment]
    """Share of reviews that the transformer reads, from 0 to 1. By default 0.25."""
    # These govern a stream alone.
    strategy: Annotated[str, NO_FLAG] = "default"
    budget: Annotated[float, NO_FLAG] = 0.1
    warm_up: Annotated[int, NO_FLAG] = 10
    budget_manager: Annotated[str | None, NO_FLAG] = None
    max_pending: Annotated[int, NO_FLAG] = 200
    expire_after: Annotated[float, NO_FLAG] = 86_400
    stop_when_stable: Annotated[bool, NO_FLAG] = False


def label(source: SourceName, /, *, flags: LabelFlags | None = None) -> None:
    from altext_services.cli.pages import label_file

    label_file(source, flags or LabelFlags())


def web(*, flags: WebFlags | None = None) -> None:
    from altext_services.cli.pages import serve_project

    serve_project(flags or WebFlags())
