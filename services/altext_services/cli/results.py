"""The commands that write results to a file."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from altext.errors import AltextError
from altext.results.layout import BATCH, PREDICTION_COLUMNS, entry_of, predicted_rows
from altext.results.replacing import refuse_inputs
from altext.results.tables import Rows, table_file
from altext.sources.settings import NONE
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus
from altext_services.cli.flags import ExportFlags, PredictFlags
from altext_services.cli.sources import announce, open_source
from altext_services.cli.startup import Stop, all_cores, load_model
from altext_services.cli.terminal import progress_bars, start_logging
from altext_services.project.current_model import current_model, remembered_settings
from altext_services.project.export_files import Exported, write_export
from altext_services.project.exports import inputs_of

if TYPE_CHECKING:
    from altext.api.model import Model

log = logging.getLogger(__name__)


def export(what: Exported, out: Path, flags: ExportFlags) -> None:
    if flags.as_streamed and what != "predictions":
        raise AltextError(f"--as-streamed is for predictions, not for {what}.")
    settings = flags.settings(broker_wait=flags.broker_wait)
    with closing(open_bus(settings, Stop(), create=False)) as bus:
        refuse_inputs(out, [*inputs_of(bus, out), *Path(settings.bus).expanduser().glob("log.*")])
        with progress_bars() as show:
            model = partial(_current_model, bus, flags, show)
            rows = write_export(bus, what, out, model, show, as_streamed=flags.as_streamed)
    log.info("Wrote %s to %s", "the model" if rows is None else f"{rows} rows", out)


def _current_model(bus: Bus, flags: ExportFlags, show: Callable[[str, int, int], None]) -> "Model":
    settings = flags.settings(**remembered_settings(bus))
    text_model = load_model(settings, all_cores())
    show("Rebuilding the model from the log", 0, 0)
    model = current_model(bus, text_model, settings)
    show("Rebuilding the model from the log", 1, 1)
    return model


def predict(model_file: Path, name: str, out: Path, flags: PredictFlags) -> None:
    from altext.api.model import Model

    # Labels play no part here, so they travel with the other cells.
    unused = {
        "label_column": flags.label_column or NONE,
        "label_map": None,
        "seed_labels": None,
        "shuffle": False,
    }
    settings = flags.settings().model_copy(update=unused)
    start_logging()
    refuse_inputs(out, [model_file, name])
    with _table(out, PREDICTION_COLUMNS) as table:
        model = Model.load(model_file, model=flags.model, threads=all_cores())
        source, _ = open_source(name, settings)
        announce(source)
        with progress_bars() as show:
            for row in predicted_rows((entry_of(row, source) for row in source), model, {}):
                if not len(table) % BATCH:
                    show("Reviews", len(table), len(source))
                table.add(row)


@contextmanager
def _table(out: Path, columns: Iterable[str]) -> Iterator[Rows]:
    with table_file(out, columns) as table:
        yield table
    log.info("Wrote %d rows to %s", len(table), out)
