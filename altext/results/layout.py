"""The columns of exported labels and predictions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from altext.messages import MAX_NAME_CHARACTERS
from altext.sources import Row, Source
from altext.sources.formulas import EXPORT_MARK
from altext.sources.seeds import BY_MODEL, BY_PERSON
from altext.sources.table import Cells
from altext.text.identity import text_id

LABEL_COLUMNS = ("id", "text", "label", EXPORT_MARK)
PREDICTION_COLUMNS = (*LABEL_COLUMNS, "confidence")
BATCH = 500


class ExportEntry(NamedTuple):
    """A review on its way out."""

    id: str | None
    text: str
    own: Cells
    """The user's other cells. Their id, if they have one, takes the place of the review's."""


class Predicted(Protocol):
    @property
    def label(self) -> str | None: ...

    @property
    def confidence(self) -> float | None: ...


Predict = Callable[[Iterable[str]], Sequence[Predicted]]


def by_person(label: str) -> Cells:
    return {"label": label, EXPORT_MARK: BY_PERSON}


def by_vote(label: str, votes: Mapping[str, str]) -> Cells:
    """`votes` has each annotator's label, and `label` is what they add up to."""
    share = sum(vote == label for vote in votes.values()) / len(votes)
    return by_person(label) | {"votes": dict(votes), "agreement": round(share, 6)}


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


def entry_of(row: Row, source: Source) -> ExportEntry:
    label = {source.columns.label: row.label_cell} if source.columns.label else {}
    return ExportEntry(row.id, row.text, beside(label, meta_of(row, source) or {}))


def result_row(entry: ExportEntry, verdict: Cells) -> Cells:
    others = dict(entry.own)
    ours = {"id": others.pop("id", entry.id), "text": entry.text}
    return beside(ours | verdict, others, PREDICTION_COLUMNS)


def predicted_rows(
    entries: Iterable[ExportEntry], predict: Predict, labels: Mapping[str, str]
) -> Iterator[Cells]:
    """`labels` are people's, by text id, and they win."""
    remaining = iter(entries)
    while batch := list(islice(remaining, BATCH)):
        # Labelled texts are predicted too: in other batches than `predict` makes, a last digit could differ.
        for entry, made in zip(batch, predict(entry.text for entry in batch), strict=True):
            label = labels.get(text_id(entry.text)) if labels else None
            yield result_row(entry, by_person(label) if label else by_model(made.label, made.confidence))


def beside(ours: Cells, theirs: Cells, reserved: tuple[str, ...] = ()) -> Cells:
    """Where a name is taken, the user's column becomes `original_<name>`."""
    cells, taken = dict(ours), {*ours, *reserved}
    for name, cell in theirs.items():
        if name.lower() in taken:
            while name.lower() in taken or name in theirs:
                name = f"original_{name}"
        cells[name] = cell
    return cells
