"""Which settings each command takes as flags. Help lists the last group first."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from pydantic import Field

from altext.messages import MAX_VOTES
from altext.settings import DEFAULT_MODEL
from altext.sources.settings import FileSettings
from altext_services import options
from altext_services.cli.layers import resolve
from altext_services.options import Options, Settings

HIDDEN, NO_FLAG = Parameter(show=False), Parameter(parse=False)


@Parameter(name="*")
class Flags(Options):
    config: Path | None = None
    """A YAML file of settings. ALTEXT_* variables overrule it, and flags overrule those."""

    def settings(self, **defaults: object) -> Settings:

        return resolve(self, self.config, **defaults)


class ReportFlags(Flags):
    as_json: Annotated[bool, Parameter(name="--json", negative=())] = False
    """Print the result as one JSON object."""


class LearnerFlags(options.LearnerOptions):
    class_descriptions: Annotated[dict[str, str], HIDDEN] = Field(default_factory=dict)
    strategy_settings: Annotated[dict[str, Any], HIDDEN] = Field(default_factory=dict)
    budget_manager_settings: Annotated[dict[str, Any], HIDDEN] = Field(default_factory=dict)


class NoStreamFlags(LearnerFlags):
    """For the commands that pick from a pool. These settings govern a stream alone."""

    strategy: Annotated[str, NO_FLAG] = "default"
    budget: Annotated[float, NO_FLAG] = 0.1
    warm_up: Annotated[int, NO_FLAG] = 10
    budget_manager: Annotated[str | None, NO_FLAG] = None
    max_pending: Annotated[int, NO_FLAG] = 200
    stop_when_stable: Annotated[bool, NO_FLAG] = False


class DemoFlags(ReportFlags, options.MetricsOptions, options.WebOptions, options.RateOptions, LearnerFlags):
    limit: int = Field(default=5000, ge=1, lt=2**63)
    """How many of the 25,000 reviews to take."""


class RunFlags(
    ReportFlags,
    options.MetricsOptions,
    options.OracleOptions,
    options.RateOptions,
    options.SourceOptions,
    LearnerFlags,
    options.BusOptions,
):
    pass


class SimulateFlags(ReportFlags, options.SimulationOptions, options.SourceOptions, LearnerFlags):
    predictions: Path | None = None
    """Write id, label and queried for each review to this file."""
    plot: Path | None = None
    """Draw the accuracy along the stream, and where the labels were spent, in this PNG, SVG or PDF file."""


class InspectFlags(ReportFlags, options.SourceOptions):
    pass


class ProduceFlags(
    Flags, options.MetricsOptions, options.RateOptions, options.SourceOptions, options.BusOptions
):
    pass


class LearnFlags(
    Flags, options.MetricsOptions, options.IdleOptions, options.WaitOptions, LearnerFlags, options.BusOptions
):
    pass


class OracleFlags(
    Flags, options.MetricsOptions, options.IdleOptions, options.OracleOptions, options.BusOptions
):
    pass


class ReadingFlags(options.BusOptions):
    broker_wait: float = Field(default=5, ge=0)
    """Seconds to wait for a Kafka broker."""


class StatusFlags(ReportFlags, ReadingFlags):
    pass


class ExportFlags(Flags, ReadingFlags):
    as_streamed: Annotated[bool, Parameter(negative=())] = False
    """Give the predictions that were made on arrival, in place of fresh ones."""
    close_read: float | None = Field(default=None, ge=0, le=1)
    """Share of reviews that the transformer reads. By default, as the learner has."""
    model: str | None = Field(default=None, min_length=1)
    """The text model. By default, the learner's."""


class PredictFlags(Flags, FileSettings):
    label_column: str | None = None
    """A column of labels, which is passed on and never taken for the text."""
    model: str | None = None
    """Where the text model is now, if it has moved."""


class PoolFlags(ReportFlags, options.IdleOptions, options.PoolOptions, NoStreamFlags, ReadingFlags):
    pool_strategy: Annotated[str, Parameter(name=["--strategy", "--pool-strategy"])] = "default"
    """default, random, least-confidence, margin, entropy, probabilistic, committee-vote-entropy,
    committee-mean-entropy, committee-kl, dual, core-set, badge, typiclust, or package.module:Class."""
    exit_when_idle: float | None = Field(default=None, gt=0)
    """Give up the remaining rounds after this many seconds without an answer."""
    close_read: float | Literal["auto"] | None = None  # type: ignore[assignment]
    """Share of reviews that the transformer reads for the stopping rules' model. Picking gains nothing
    from it, so by default it is 0."""
    votes: int = Field(default=1, ge=1, le=MAX_VOTES)
    """How many annotators are asked about each review."""
    expire_after: float = Field(default=86_400, gt=0, le=1e9)
    """Seconds after which a request for a further vote lapses. A batch itself never does."""
    pool_strategy_settings: Annotated[dict[str, Any], HIDDEN] = Field(default_factory=dict)


class PageFlags(Flags, options.MetricsOptions, options.WebOptions):
    guidelines: Path | None = None
    """A text file of guidelines to show beside each review. They can be edited on the page too."""


class WebFlags(PageFlags, options.BusOptions):
    model: str = Field(default=DEFAULT_MODEL, min_length=1)
    """The text model, if it is not where the learner has it."""


class LabelFlags(PageFlags, options.SourceOptions, NoStreamFlags, options.BusOptions):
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
    expire_after: Annotated[float, NO_FLAG] = 86_400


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
