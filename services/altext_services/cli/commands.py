"""The commands. They import their work when called, so that help and usage errors come at once."""

from contextlib import closing
from importlib import metadata

from cyclopts import App, Parameter

from altext_services.cli.flags import (
    DemoFlags,
    LearnFlags,
    OracleFlags,
    ProduceFlags,
    RunFlags,
    SimulateFlags,
    StatusFlags,
)

app = App(
    name="altext",
    help="Classify a stream of text, and pay for few labels.",
    version=lambda: metadata.version("altext"),
    default_parameter=Parameter(negative_iterable=(), negative_none=()),
    suppress_keyboard_interrupt=False,
)


@app.command(sort_key=0)
def demo(*, flags: DemoFlags | None = None) -> None:
    """Watch IMDB reviews go through every service. It starts afresh and touches no project."""
    from tempfile import TemporaryDirectory

    from altext_services.cli.experiments import watch_replay

    flags = flags or DemoFlags()
    settings = flags.settings(limit=flags.limit, close_read=0.25)
    # Variables that describe the user's own project and files do not apply to the demo's.
    own: dict[str, object] = {
        "project": "demo",
        "classes": flags.classes,
        "text_column": "text",
        "label_column": None,
    }
    own |= {"class_descriptions": {}, "delay": 0, "label_noise": 0}
    with TemporaryDirectory(prefix="altext-demo-") as folder:
        watch_replay("imdb", settings.model_copy(update=own | {"bus": folder}), flags.as_json, demo=True)


@app.command(sort_key=1)
def run(source: str, /, *, flags: RunFlags | None = None) -> None:
    """Replay a labelled source through producer, learner and simulated oracle on the bus.

    Parameters
    ----------
    source
        imdb, rotten-tomatoes, or a CSV file with the columns text and label.
    """
    from altext_services.cli.experiments import watch_replay

    flags = flags or RunFlags()
    watch_replay(source, flags.settings(), flags.as_json)


@app.command(sort_key=2)
def simulate(source: str, /, *, flags: SimulateFlags | None = None) -> None:
    """Run the same learner with no bus. The same seed gives the same result.

    Parameters
    ----------
    source
        imdb, rotten-tomatoes, or a CSV file with the columns text and label.
    """
    from altext_services.cli.experiments import watch_simulation

    flags = flags or SimulateFlags()
    watch_simulation(source, flags.settings(), flags.predictions, flags.as_json)


@app.command(sort_key=3)
def produce(source: str, /, *, flags: ProduceFlags | None = None) -> None:
    """Send a source's reviews to the bus, going on from where an earlier producer stopped.

    Parameters
    ----------
    source
        imdb, rotten-tomatoes, or a CSV file with a text column.
    """
    from altext_services import launch
    from altext_services.cli.startup import open_source, service

    settings = (flags or ProduceFlags()).settings()
    with service(settings) as (registry, stop):
        rows = open_source(source, settings)
        launch.produce(rows, settings, registry, stop.on_signals())


@app.command(sort_key=4)
def learn(*, flags: LearnFlags | None = None) -> None:
    """Predict every review on the bus, ask for labels, and learn from them."""
    from altext_services import launch
    from altext_services.cli.startup import all_cores, load_model, service

    settings = (flags or LearnFlags()).settings()
    with service(settings) as (registry, stop):
        model = load_model(settings, all_cores())
        launch.learn(model, settings, registry, stop.on_signals())


@app.command(sort_key=5)
def oracle(*, flags: OracleFlags | None = None) -> None:
    """Answer queries with a replayed file's own labels, and score the predictions against them."""
    from altext_services import launch
    from altext_services.cli.startup import service

    settings = (flags or OracleFlags()).settings()
    with service(settings) as (registry, stop):
        launch.answer(settings, registry, stop.on_signals(), score=settings.metrics_port is not None)


@app.command(sort_key=6)
def status(*, flags: StatusFlags | None = None) -> None:
    """Count a project's reviews, predictions, queries, labels and rejects."""
    from altext_services.bus import open_bus
    from altext_services.cli.startup import Stop
    from altext_services.cli.terminal import console, print_result, start_logging
    from altext_services.status import read_status

    flags = flags or StatusFlags()
    settings = flags.settings(broker_wait=flags.broker_wait)
    start_logging()
    with closing(open_bus(settings, Stop(), create=False)) as bus, console.status("Reading the log"):
        found = read_status(bus)
    if found.unmatched_labels:
        console.print(f"{found.unmatched_labels} labels name an id that no query has, and wait for one.")
    print_result(found, flags.as_json)
