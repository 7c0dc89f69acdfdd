"""Writes one of a project's exports, for the command and for the web page."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from altext.errors import AltextError
from altext.results.layout import LABEL_COLUMNS, PREDICTION_COLUMNS
from altext.results.tables import table_file
from altext_services.bus.contract import Bus
from altext_services.project.exports import REJECT_COLUMNS, Exports

if TYPE_CHECKING:
    from altext.api.model import Model

Exported = Literal["labels", "predictions", "rejects", "model"]


def write_export(
    bus: Bus,
    what: Exported,
    out: Path,
    current_model: Callable[[], "Model"],
    progress: Callable[[str, int, int], None],
    *,
    as_streamed: bool = False,
) -> int | None:
    """Returns the number of rows, if it is a table."""

    def model() -> "Model":
        if len((current := current_model()).classes) < 2:
            raise AltextError(
                f"The project {bus.project!r} has no model yet: that takes labels of two classes. "
                "Answer its queries, or start it with --seed-labels or --classes."
            )
        return current

    if what == "model":
        model().save(out)
        return None
    columns = {"labels": LABEL_COLUMNS, "rejects": REJECT_COLUMNS}.get(what, PREDICTION_COLUMNS)
    exports = Exports(bus, progress)
    with table_file(out, columns + ("queried",) * as_streamed) as table:
        if what == "predictions":
            rows = exports.streamed() if as_streamed else exports.predictions(model())
        else:
            rows = exports.labels() if what == "labels" else exports.rejects()
        for row in rows:
            table.add(row)
    return len(table)
