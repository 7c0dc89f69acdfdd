"""The commands that write results to a file."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from altext.errors import AltextError
from altext.results.layout import BATCH, LABEL_COLUMNS, PREDICTION_COLUMNS, entry_of, predicted_rows
from altext.results.replacing import refuse_inputs
from altext.results.tables import Rows, table_file
from altext.sources.settings import NONE
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus
from altext_services.cli.flags import ExportFlags, PredictFlags
from altext_services.cli.sources import announce, open_source
from altext_services.cli.startup import Stop, all_cores, load_model
from altext_services.cli.terminal import console, progress_bars, start_logging
from altext_services.current_model import current_model, remembered_settings
from altext_services.exports import REJECT_COLUMNS, Exports, inputs_of

if TYPE_CHECKING:
    from altext.api.model import Model

log = logging.getLogger(__name__)


def export(what: str, out: Path, flags: ExportFlags) -> None:
    if flags.as_streamed and what != "predictions":
        raise AltextError(f"--as-streamed is for predictions, not for {what}.")
    settings = flags.settings(broker_wait=flags.broker_wait)
    start_logging()
    with closing(open_bus(settings, Stop(), create=False)) as bus:
        refuse_inputs(out, [*inputs_of(bus, out), *Path(settings.bus).expanduser().glob("log.*")])
        if what == "model":
            _current_model(bus, flags).save(out)
            log.info("Wrote the model to %s", out)
            return
        columns = {"labels": LABEL_COLUMNS, "rejects": REJECT_COLUMNS}.get(what, PREDICTION_COLUMNS)
        with _table(out, columns + ("queried",) * flags.as_streamed) as table:
            model = _current_model(bus, flags) if what == "predictions" and not flags.as_streamed else None
            with progress_bars() as show:
                exports = Exports(bus, show)
                kinds = {
                    "labels": exports.labels,
                    "rejects": exports.rejects,
                    "predictions": exports.streamed,
                }
                for row in exports.predictions(model) if model else kinds[what]():
                    table.add(row)


def _current_model(bus: Bus, flags: ExportFlags) -> "Model":
    settings = flags.settings(**remembered_settings(bus))
    text_model = load_model(settings, all_cores())
    with console.status("Rebuilding the model from the log"):
        model = current_model(bus, text_model, settings)
    if len(model.classes) < 2:
        raise AltextError(
            f"The project {bus.project!r} has no model yet: that takes labels of two classes. "
            "Answer its queries, or start it with --seed-labels or --classes."
        )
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
