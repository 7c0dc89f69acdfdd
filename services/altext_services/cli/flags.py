"""Which settings each command takes as flags. Help lists the last group first."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter
from pydantic import Field

from altext.sources.settings import FileSettings
from altext_services import options
from altext_services.options import Options, Settings


@Parameter(name="*")
class Flags(Options):
    config: Path | None = None
    """A YAML file of settings. ALTEXT_* variables overrule it, and flags overrule those."""

    def settings(self, **defaults: object) -> Settings:
        from altext_services.cli.layers import resolve

        return resolve(self, self.config, **defaults)


class ReportFlags(Flags):
    as_json: Annotated[bool, Parameter(name="--json", negative=())] = False
    """Print the result as one JSON object."""


class LearnerFlags(options.LearnerOptions):
    class_descriptions: Annotated[dict[str, str], Parameter(show=False)] = Field(default_factory=dict)
    strategy_settings: Annotated[dict[str, Any], Parameter(show=False)] = Field(default_factory=dict)
    budget_manager_settings: Annotated[dict[str, Any], Parameter(show=False)] = Field(default_factory=dict)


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
    """Share of reviews that the transformer reads. By default the learner's, or 0.25 if that was auto."""
    model: str | None = Field(default=None, min_length=1)
    """The text model. By default, the learner's."""


class PredictFlags(Flags, FileSettings):
    label_column: str | None = None
    """A column of labels, which is passed on and never taken for the text."""
    model: str | None = None
    """Where the text model is now, if it has moved."""
