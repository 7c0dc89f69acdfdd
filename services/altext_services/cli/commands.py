"""The commands. They import their work when called, so that help and usage errors come at once."""

import gc
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from altext_services.cli.flags import (
    DemoFlags,
    ExportFlags,
    InspectFlags,
    LearnFlags,
    OracleFlags,
    PredictFlags,
    ProduceFlags,
    RunFlags,
    SimulateFlags,
    StatusFlags,
)
from altext_services.options import OracleOptions, SourceOptions, WebOptions

SourceName = Annotated[
    str,
    Parameter(help="A file or folder of reviews, - for standard input, imdb, or rotten-tomatoes."),
]


def demo(*, flags: DemoFlags | None = None) -> None:
    from tempfile import TemporaryDirectory

    from altext_services.cli.experiments import watch_replay
    from altext_services.cli.pages import demo_page

    flags = flags or DemoFlags()
    settings = flags.settings(limit=flags.limit, close_read=0.25)
    # Variables that describe the user's own project and files do not apply to the demo's.
    own = SourceOptions().model_dump(exclude={"seed", "limit"})
    own |= OracleOptions().model_dump(exclude={"seed"})
    own |= flags.model_dump(include=set(WebOptions.model_fields))
    own |= {"project": "demo", "classes": flags.classes, "class_descriptions": {}}
    with TemporaryDirectory(prefix="altext-demo-") as folder:
        settings = settings.model_copy(update=own | {"bus": folder})
        with demo_page(settings, may_linger=not flags.as_json):
            watch_replay("imdb", settings, flags.as_json, demo=True)


def run(source: SourceName, /, *, flags: RunFlags | None = None) -> None:
    from altext_services.cli.experiments import watch_replay

    flags = flags or RunFlags()
    watch_replay(source, flags.settings(), flags.as_json)


def simulate(source: SourceName, /, *, flags: SimulateFlags | None = None) -> None:
    from altext_services.cli.experiments import watch_simulation

    flags = flags or SimulateFlags()
    watch_simulation(source, flags.settings(), flags.predictions, flags.plot, flags.as_json)


def produce(source: SourceName, /, *, flags: ProduceFlags | None = None) -> None:
    from altext_services.cli.sources import announce, open_source, sum_up
    from altext_services.cli.startup import service
    from altext_services.workers import launch

    settings = (flags or ProduceFlags()).settings()
    with service(settings) as (registry, stop):
        rows, seeds = open_source(source, settings, follow=True)
        announce(rows, seeds)
        launch.produce(rows, seeds, settings, registry, stop.on_signals())
        sum_up(rows)


def learn(*, flags: LearnFlags | None = None) -> None:
    from altext_services.cli.startup import all_cores, load_model, service
    from altext_services.workers import launch

    settings = (flags or LearnFlags()).settings()
    with service(settings) as (registry, stop):
        model = load_model(settings, all_cores())
        launch.learn(model, settings, registry, stop.on_signals())


def oracle(*, flags: OracleFlags | None = None) -> None:
    from altext_services.cli.startup import service
    from altext_services.workers import launch

    settings = (flags or OracleFlags()).settings()
    with service(settings) as (registry, stop):
        launch.answer(settings, registry, stop.on_signals(), score=settings.metrics_port is not None)


def status(*, flags: StatusFlags | None = None) -> None:
    from altext_services.bus import open_bus
    from altext_services.cli.startup import Stop
    from altext_services.cli.terminal import console, print_result, progress_bars, start_logging
    from altext_services.project.index import open_index
    from altext_services.project.status import read_status

    flags = flags or StatusFlags()
    settings = flags.settings(broker_wait=flags.broker_wait)
    start_logging()
    # Reading labels makes many objects and no cycles.
    gc.disable()
    with (
        closing(open_bus(settings, Stop(), create=False)) as bus,
        closing(open_index(settings)) as index,
        progress_bars() as show,
    ):
        found = read_status(bus, index, show)
    if found.unmatched_labels:
        console.print(f"{found.unmatched_labels} labels name an id that no query has, and wait for one.")
    print_result(found, flags.as_json)


def inspect(source: SourceName, /, *, flags: InspectFlags | None = None) -> None:
    from altext_services.cli import sources

    flags = flags or InspectFlags()
    found = sources.inspect(source, flags.settings())
    if flags.as_json:
        print(found.model_dump_json(ensure_ascii=True))
    else:
        sources.print_inspection(found)


def export(
    what: Literal["labels", "predictions", "rejects", "model"],
    out: Path,
    /,
    *,
    flags: ExportFlags | None = None,
) -> None:
    """
    Parameters
    ----------
    out
        For a table, a name that ends in .csv, .tsv, .xlsx, .jsonl or .parquet.
    """
    from altext_services.cli import results
    from altext_services.cli.terminal import start_logging

    start_logging()
    results.export(what, out, flags or ExportFlags())


def predict(
    model_file: Annotated[Path, Parameter(name="MODEL")],
    source: SourceName,
    /,
    *,
    out: Path,
    flags: PredictFlags | None = None,
) -> None:
    """
    Parameters
    ----------
    model_file
        A file that 'altext export model' or a learner in Python wrote.
    out
        A name that ends in .csv, .tsv, .xlsx, .jsonl or .parquet.
    """
    from altext_services.cli import results

    results.predict(model_file, source, out, flags or PredictFlags())
