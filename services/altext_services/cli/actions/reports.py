"""The commands that report on a project's log."""

import gc
import logging
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from altext.errors import AltextError
from altext.results.replacing import refuse_inputs
from altext_services.bus import open_bus
from altext_services.cli.flags import ExportFlags, StatusFlags
from altext_services.cli.startup import Stop
from altext_services.cli.terminal import console, print_result, progress_bars, rests_on, start_logging
from altext_services.options import Settings
from altext_services.project.export_files import Exported, write_export
from altext_services.project.exports import inputs_of
from altext_services.project.index import open_index
from altext_services.project.status import read_status

log = logging.getLogger(__name__)


def status(flags: StatusFlags) -> None:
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


def export(what: Exported, out: Path, flags: ExportFlags) -> None:
    if flags.as_streamed and what != "predictions":
        raise AltextError(f"--as-streamed is for predictions, not for {what}.")
    start_logging()
    write(what, out, flags.settings(broker_wait=flags.broker_wait), as_streamed=flags.as_streamed)


def write(what: Exported, out: Path, settings: Settings, *, as_streamed: bool = False) -> None:
    with ExitStack() as opened:
        bus = opened.enter_context(closing(open_bus(settings, Stop(), create=False)))
        refuse_inputs(out, [*inputs_of(bus, out), *Path(settings.bus).expanduser().glob("log.*")])
        show = opened.enter_context(progress_bars())

        def model() -> Any:
            # The other exports need none of the numerical libraries.
            from altext_services.cli.actions.learning import fit_project

            return fit_project(bus, settings, show, opened)

        rows, labels = write_export(bus, what, out, model, show, as_streamed=as_streamed)
    log.info("Wrote %s to %s%s", "the model" if rows is None else f"{rows} rows", out, rests_on(labels))
