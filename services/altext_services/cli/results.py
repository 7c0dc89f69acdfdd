"""The commands that write results to a file."""

import logging
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from altext.errors import AltextError
from altext.results.layout import LABEL_COLUMNS, PREDICTION_COLUMNS
from altext.results.replacing import refuse_inputs
from altext.results.tables import table_file
from altext.sources.table import Cells
from altext_services.bus import open_bus
from altext_services.cli.startup import Stop
from altext_services.cli.terminal import progress_bars, start_logging
from altext_services.exports import REJECT_COLUMNS, Exports, inputs_of
from altext_services.options import Settings

log = logging.getLogger(__name__)


def export(what: str, out: Path, settings: Settings, *, as_streamed: bool) -> None:
    if as_streamed and what != "predictions":
        raise AltextError(f"--as-streamed is for predictions, not for {what}.")
    start_logging()
    with closing(open_bus(settings, Stop(), create=False)) as bus, progress_bars() as show:
        refuse_inputs(out, [*inputs_of(bus, out), *Path(settings.bus).expanduser().glob("log.*")])
        exports = Exports(bus, show)
        if what == "labels":
            _write(out, LABEL_COLUMNS, exports.labels())
        elif what == "rejects":
            _write(out, REJECT_COLUMNS, exports.rejects())
        else:
            _write(out, (*PREDICTION_COLUMNS, "queried"), exports.streamed())


def _write(out: Path, columns: Iterable[str], rows: Iterable[Cells]) -> None:
    with table_file(out, columns) as table:
        for row in rows:
            table.add(row)
    log.info("Wrote %d rows to %s", len(table), out)
