"""The columns of exported labels and predictions."""

from collections.abc import Callable, Sequence

from altext.messages import MAX_NAME_CHARACTERS
from altext.sources import Row, Source
from altext.sources.formulas import EXPORT_MARK
from altext.sources.seeds import BY_MODEL, BY_PERSON
from altext.sources.table import Cells

LABEL_COLUMNS = ("id", "text", "label", EXPORT_MARK)
PREDICTION_COLUMNS = (*LABEL_COLUMNS, "confidence")

Verdicts = Callable[[Sequence[str]], list[Cells]]
"""Classifies texts, and gives the cells of `by_model` for each."""


def by_person(label: str) -> Cells:
    return {"label": label, EXPORT_MARK: BY_PERSON}


def by_model(label: str | None, confidence: float | None) -> Cells:
    rounded = None if label is None or confidence is None else round(confidence, 6)
    return {"label": label, EXPORT_MARK: BY_MODEL, "confidence": rounded}


def meta_of(row: Row, source: Source) -> Cells | None:
    """A row's other cells. Its own id is always under `id`, whatever the column is called."""
    column = source.columns.id
    if not row.meta or column is None or column == "id" or column not in row.meta:
        return row.meta
    if len(str(row.meta[column])) > MAX_NAME_CHARACTERS:
        return row.meta
    others = {name: cell for name, cell in row.meta.items() if name != column or name.lower() != "id"}
    return beside({"id": row.meta[column]}, others)


def result_row(review_id: str | None, text: str, verdict: Cells, own: Cells) -> Cells:
    """`own` holds the user's cells. Their id, if they have one, takes the place of the review's."""
    others = dict(own)
    own_id = others.pop("id", review_id)
    return beside({"id": own_id, "text": text} | verdict, others, PREDICTION_COLUMNS)


def beside(ours: Cells, theirs: Cells, reserved: tuple[str, ...] = ()) -> Cells:
    """Where a name is taken, the user's column becomes `original_<name>`."""
    cells, taken = dict(ours), {*ours, *reserved}
    for name, cell in theirs.items():
        if name.lower() in taken:
            while name.lower() in taken or name in theirs:
                name = f"original_{name}"
        cells[name] = cell
    return cells
