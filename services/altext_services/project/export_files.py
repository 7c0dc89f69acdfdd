"""Writes one of a project's exports, for the command and for the web page."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from altext.errors import AltextError
from altext.results.layout import LABEL_COLUMNS, PREDICTION_COLUMNS
from altext.results.tables import table_file
from altext_services.bus.contract import Bus
from altext_services.project.exports import REJECT_COLUMNS, Exports

# Exports that need no model should not wait for the numerical libraries to load.
if TYPE_CHECKING:
    from altext.model.model import Model

Exported = Literal["labels", "predictions", "rejects", "model"]


class Written(NamedTuple):
    rows: int | None
    """If it is a table."""
    labels: int | None
    """How many the model rests on, if one was used."""


def write_export(
    bus: Bus,
    what: Exported,
    out: Path,
    current_model: Callable[[], "Model"],
    progress: Callable[[str, int, int], None],
    *,
    as_streamed: bool = False,
) -> Written:
    def usable_model() -> "Model":
        if len((current := current_model()).classes) < 2:
            raise AltextError(
                f"The project {bus.project!r} has no model yet: that takes labels of two classes. "
                "Answer its queries, or start it with --seed-labels or --classes."
            )
        return current

    if what == "model":
        (model := usable_model()).save(out)
        return Written(None, model.labels)
    columns = {"labels": LABEL_COLUMNS, "rejects": REJECT_COLUMNS}.get(what, PREDICTION_COLUMNS)
    exports, labels = Exports(bus, progress), None
    with table_file(out, columns + ("queried",) * as_streamed) as table:
        if what == "predictions" and not as_streamed:
            model = usable_model()
            rows, labels = exports.predictions(model.predict), model.labels
        else:
            rows = {"labels": exports.labels, "rejects": exports.rejects, "predictions": exports.streamed}[
                what
            ]()
        for row in rows:
            table.add(row)
    return Written(len(table), labels)
