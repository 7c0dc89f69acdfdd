"""The work of `altext label`, `web` and `demo`, and what they say on the terminal."""

import logging
import shlex
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client import CollectorRegistry

from altext.errors import AltextError
from altext.pool import make_strategy
from altext.results.replacing import refuse_inputs
from altext.results.tables import table_file
from altext.settings import MAX_CLASSES
from altext.sources import Source
from altext.sources.settings import NONE
from altext_services.bus import open_bus
from altext_services.cli.actions.experiments import watch_replay
from altext_services.cli.actions.learning import load_model
from altext_services.cli.actions.reports import write
from altext_services.cli.actions.sources import announce, open_source
from altext_services.cli.flags import DemoFlags, LabelFlags, WebFlags
from altext_services.cli.startup import Stop, service
from altext_services.cli.terminal import console
from altext_services.options import OracleOptions, Settings, SourceOptions, WebOptions
from altext_services.project.checkpoints import Checkpoints, change_scheme
from altext_services.project.classes import settle_classes
from altext_services.project.model_settings import remember_settings, with_remembered
from altext_services.runtime.lifecycle import keep_trying
from altext_services.web.http.address import Address, listen
from altext_services.web.http.server import serving
from altext_services.web.shapes import MOST_GUIDELINE_CHARACTERS
from altext_services.workers.admission import produce
from altext_services.workers.file_project import predict_arrivals, project_for

log = logging.getLogger(__name__)


def serve_project(flags: WebFlags) -> None:
    settings = flags.settings()
    with service(settings) as (_, stop):
        guidelines, address = _read_guidelines(flags.guidelines), listen(settings)
        _store_guidelines(guidelines, settings, stop)
        with serving(settings, address, stop.on_signals()):
            _say_where(address, f"The page for {settings.project!r}")
            _wait_for(stop)


def label_file(name: str, flags: LabelFlags) -> None:

    given = flags.settings()
    make_strategy(given.pool_strategy, given.seed, given.pool_strategy_settings)
    if flags.out:
        refuse_inputs(flags.out, [name, given.seed_labels])
        _try_output(flags.out)
    with service(given) as (registry, stop):
        guidelines, address = _read_guidelines(flags.guidelines), listen(given)
        # People give the labels here, so a column of them only travels along with the other cells.
        unlabelled = {"label_column": NONE} if not (given.label_column or given.label_map) else {}
        source, seeds = open_source(name, given.model_copy(update=unlabelled))
        announce(source, seeds)
        project = given.project if "project" in given.model_fields_set else project_for(source, given, stop)
        with closing(open_bus(given.model_copy(update={"project": project}), stop)) as bus:
            settings = with_remembered(
                given.model_copy(update={"project": project}), Checkpoints(bus, wait=False)
            )
            model = load_model(settings, threads=1)
            remember_settings(bus, settings, stop, is_file=True)
            settle_classes(bus, Checkpoints(bus), settings)
            if not Checkpoints(bus).scheme.all_classes(()) and (found := _classes_in(name, settings)):
                change_scheme(bus, lambda scheme: scheme.model_copy(update={"offered": found}))
        _store_guidelines(guidelines, settings, stop)
        # The page may have changed the classes, so the stored ones are those that count from here on.
        sending = settings.model_copy(update={"classes": ()})
        beside = [
            lambda: produce(source, seeds, sending, registry, stop),
            lambda: predict_arrivals(model, settings, registry, stop),
        ]
        with serving(settings, address, stop.on_signals(), source=source.name, beside=beside):
            _say_where(address, "Your page")
            console.print("Every label is saved as you go. Ctrl-C stops, and the same command resumes.")
            if flags.browser:
                threading.Thread(target=webbrowser.open, args=[address.link], daemon=True).start()
            _wait_for(stop)
        if flags.out:
            # It may have been stopped before the last row was sent.
            produce(source, None, sending, CollectorRegistry(), Stop())
        _take_leave(flags, settings)


def demo(flags: DemoFlags) -> None:
    settings = flags.settings(limit=flags.limit, close_read=0.25)
    # Variables that describe the user's own project and files do not apply to the demo's.
    own = SourceOptions().model_dump(exclude={"seed", "limit"})
    own |= OracleOptions().model_dump(exclude={"seed"})
    own |= flags.model_dump(include=set(WebOptions.model_fields))
    own |= {"project": "demo", "classes": flags.classes, "class_descriptions": {}}
    with TemporaryDirectory(prefix="altext-demo-") as folder:
        settings = settings.model_copy(update=own | {"bus": folder})
        with _demo_page(settings, may_linger=not flags.as_json):
            watch_replay("imdb", settings, flags.as_json, demo=True)


@contextmanager
def _demo_page(settings: Settings, *, may_linger: bool) -> Iterator[None]:
    """The page has a stop of its own, so on a terminal it can outlast the replay."""
    address, stop = listen(settings), Stop()
    with serving(settings, address, stop):
        _say_where(address, "The live dashboard", "#/dashboard")
        yield
        if may_linger and console.is_terminal and sys.stdin.isatty():
            console.print(f"The dashboard stays at {address.url}#/dashboard until you press Ctrl-C.")
            _wait_for(stop.on_signals())


def _say_where(address: Address, what: str, page: str = "") -> None:
    console.print(f"{what} is at {address.printable}{'' if address.token_is_new else page}", soft_wrap=True)
    if address.token:
        origin = (
            "was made for this run; ALTEXT_TOKEN sets one that lasts" if address.token_is_new else "is yours"
        )
        console.print(f"It needs a token, which {origin}.", soft_wrap=True)


def _wait_for(stop: threading.Event) -> None:
    # In steps, since on some systems a signal does not interrupt a wait.
    while not stop.wait(0.5):
        pass


def _try_output(out: Path) -> None:
    """A name that cannot be written must show now, not after an hour's work. Nothing is written yet."""
    with suppress(EOFError), table_file(out, ()):
        raise EOFError


def _take_leave(flags: LabelFlags, settings: Settings) -> None:
    if flags.out:
        write("predictions", flags.out, settings)
    else:
        place = {"bus": settings.bus, "project": settings.project}
        command = f"altext export predictions out.csv {shlex.join(f'--{k}={v}' for k, v in place.items())}"
        console.print(f"For every row with its label or prediction: {command}", soft_wrap=True)


def _classes_in(name: str, settings: Settings) -> tuple[str, ...]:
    """Those of the file's own label column, as a start where none were given. A pipe cannot be read twice."""
    try:
        classes = tuple(Source(name, settings).classes) if name != "-" and not Path(name).is_fifo() else ()
    except AltextError:
        return ()
    if not 2 <= len(classes) <= MAX_CLASSES:
        return ()
    log.info("Offering the file's own classes. To learn from its labels too, add --seed-labels %s", name)
    return classes


def _read_guidelines(path: Path | None) -> str | None:
    if path is None:
        return None
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_GUIDELINE_CHARACTERS + 1)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8")
        raise AltextError(f"Cannot read the guidelines {path}: {cause}.") from None
    if len(text) > MOST_GUIDELINE_CHARACTERS:
        raise AltextError(f"The guidelines {path} are longer than {MOST_GUIDELINE_CHARACTERS:,} characters.")
    return text.strip()


def _store_guidelines(text: str | None, settings: Settings, stop: threading.Event) -> None:
    """The same file again does not undo what has been edited on the page since."""
    if text is None:
        return
    with closing(open_bus(settings, stop)) as bus:
        if Checkpoints(bus).scheme.given_guidelines != text:
            change = {"guidelines": text, "given_guidelines": text}
            keep_trying(
                "web page", lambda: change_scheme(bus, lambda now: now.model_copy(update=change)), stop
            )
