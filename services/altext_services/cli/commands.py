"""The commands. Each imports its work when it is called, so that help and usage errors come at once."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from altext_services.cli import flags as f

SourceName = Annotated[
    str,
    Parameter(help="A file or folder of reviews, - for standard input, imdb, or rotten-tomatoes."),
]


def demo(*, flags: f.DemoFlags | None = None) -> None:
    from altext_services.cli.actions import pages

    pages.demo(flags or f.DemoFlags())


def label(source: SourceName, /, *, flags: f.LabelFlags | None = None) -> None:
    from altext_services.cli.actions import pages

    pages.label_file(source, flags or f.LabelFlags())


def run(source: SourceName, /, *, flags: f.RunFlags | None = None) -> None:
    from altext_services.cli.actions import experiments

    experiments.run(source, flags or f.RunFlags())


def simulate(source: SourceName, /, *, flags: f.SimulateFlags | None = None) -> None:
    from altext_services.cli.actions import experiments

    experiments.simulate_source(source, flags or f.SimulateFlags())


def produce(source: SourceName, /, *, flags: f.ProduceFlags | None = None) -> None:
    from altext_services.cli.actions import feeding

    feeding.produce(source, flags or f.ProduceFlags())


def learn(*, flags: f.LearnFlags | None = None) -> None:
    from altext_services.cli.actions import learning

    learning.learn(flags or f.LearnFlags())


def oracle(*, flags: f.OracleFlags | None = None) -> None:
    from altext_services.cli.actions import feeding

    feeding.oracle(flags or f.OracleFlags())


def web(*, flags: f.WebFlags | None = None) -> None:
    from altext_services.cli.actions import pages

    pages.serve_project(flags or f.WebFlags())


def pool(*, flags: f.PoolFlags | None = None) -> None:
    from altext_services.cli.actions import pool

    pool.pool(flags or f.PoolFlags())


def status(*, flags: f.StatusFlags | None = None) -> None:
    from altext_services.cli.actions import reports

    reports.status(flags or f.StatusFlags())


def inspect(source: SourceName, /, *, flags: f.InspectFlags | None = None) -> None:
    from altext_services.cli.actions import sources

    sources.inspect(source, flags or f.InspectFlags())


def export(
    what: Literal["labels", "predictions", "rejects", "model"],
    out: Path,
    /,
    *,
    flags: f.ExportFlags | None = None,
) -> None:
    """
    Parameters
    ----------
    out
        For a table, a name that ends in .csv, .tsv, .xlsx, .jsonl or .parquet.
    """
    from altext_services.cli.actions import reports

    reports.export(what, out, flags or f.ExportFlags())


def predict(
    model_file: Annotated[Path, Parameter(name="MODEL")],
    source: SourceName,
    /,
    *,
    out: Path,
    flags: f.PredictFlags | None = None,
) -> None:
    """
    Parameters
    ----------
    model_file
        A file that 'altext export model' or a learner in Python wrote.
    out
        A name that ends in .csv, .tsv, .xlsx, .jsonl or .parquet.
    """
    from altext_services.cli.actions import learning

    learning.predict(model_file, source, out, flags or f.PredictFlags())


def study(config: str | None = None, /, *, flags: f.StudyFlags | None = None) -> None:
    """
    Parameters
    ----------
    config
        A YAML file, or the name or number of a bundled study. Without it, those are listed.
    """
    from altext_services.cli.actions import study

    study.study(config, flags or f.StudyFlags())
