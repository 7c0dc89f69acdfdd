"""A study's labelled rows, and their division into a training and a test part."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from dateutil import parser

from altext.arrays import Floats, Ints, Mask
from altext.errors import AltextError
from altext.sources import Row, Source
from altext.sources.settings import SourceSettings
from altext.sources.table import as_text
from altext.study.setup import Division
from altext.text.identity import text_id

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Dataset:
    """Distinct texts with labels. Two with one digest are equal, so what comes of one can be cached."""

    digest: str
    name: str = field(compare=False)
    classes: tuple[str, ...] = field(compare=False)
    texts: list[str] = field(compare=False)
    labels: Ints = field(compare=False)
    places: Ints = field(compare=False)
    """Row numbers in the source."""
    times: Floats | None = field(compare=False)
    own_test: Mask | None = field(compare=False)
    """Which rows the source itself sets aside for testing."""
    notes: tuple[str, ...] = field(compare=False)

    def texts_of(self, rows: Ints) -> list[str]:
        return [self.texts[row] for row in rows.tolist()]


class Split(NamedTuple):
    train: Ints
    """In the order of the stream."""
    test: Ints


def read_dataset(
    name: str, settings: SourceSettings, *, timed: bool = False, progress: Callable[[int], None] | None = None
) -> Dataset:
    """A `limit` takes a random sample, the same for every run. Times are read only if `timed`."""
    source = Source(name, settings.model_copy(update={"limit": None, "shuffle": True}), progress=progress)
    # A text on both sides of the split would be tested on its own label.
    distinct: dict[str, Row] = {}
    repeats = unlabelled = 0
    for row in source:
        if row.label is None:
            unlabelled += 1
        elif distinct.setdefault(text_id(row.text), row) is not row:
            repeats += 1
        if len(distinct) == settings.limit:
            break
    rows = list(distinct.values())
    classes = sorted({row.label for row in rows if row.label is not None})
    if len(classes) < 2 or len(rows) < FEWEST_ROWS:
        raise AltextError(
            f"A study needs two classes and {FEWEST_ROWS} distinct labelled texts, and {source.name} gives "
            f"{len(classes)} and {len(rows)}. Check --label-column and --limit."
        )
    numbers = {label: number for number, label in enumerate(classes)}
    labels = np.array([numbers[row.label or ""] for row in rows])
    places = np.array([int(row.id.rpartition(":")[2]) for row in rows])
    times = _times(rows, source) if timed and source.columns.time else None

    digest = hashlib.sha256(repr(classes).encode())
    for row in rows:
        digest.update(row.text.encode(errors="surrogatepass") + b"\0")
    own_test = _own_test(rows)
    for array in (labels, places, times, own_test):
        digest.update(b"" if array is None else array.tobytes())
    left_out = {"repeat an earlier text": repeats, "have no label": unlabelled}
    left_out |= {f"were skipped ({reason})": count for reason, count in source.skipped.items()}
    notes = tuple(f"Left out: {count:,} row(s) that {why}." for why, count in left_out.items() if count)
    texts, title = [row.text for row in rows], Path(source.name).name
    return Dataset(
        digest.hexdigest()[:16], title, tuple(classes), texts, labels, places, times, own_test, notes
    )


def _own_test(rows: Sequence[Row]) -> Mask | None:
    test = np.array([as_text((row.meta or {}).get("split")).lower() == "test" for row in rows])
    return test if 0 < test.sum() < len(test) else None


def _times(rows: Sequence[Row], source: Source) -> Floats:
    column = source.columns.time or ""
    cells = [as_text((row.meta or {}).get(column)).strip() for row in rows]
    # One date such as 31/07/18 shows that the day comes first in all of them.
    starts = (cell.replace(".", "/").replace("-", "/").split("/")[0] for cell in cells)
    day_first = any(start.isdecimal() and len(start) == 2 and int(start) > 12 for start in starts)

    @cache
    def seconds(cell: str) -> float:
        if cell.replace(".", "", 1).isdecimal():
            return float(cell)
        try:
            time: Any = parser.parse(cell, dayfirst=day_first, default=datetime(2000, 1, 1))
        except (ValueError, OverflowError):
            raise AltextError(
                f"The column {column!r} of {source.name} holds {cell!r:.80}, which is not a time. "
                "Correct it, or pass another --time-column."
            ) from None
        return float((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp())

    return np.array(list(map(seconds, cells)))


def divide(data: Dataset, division: Division, seed: int) -> Split:
    """Every arm with the same division and seed gets the same split, which is what pairs their runs."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(data.texts))
    if division.balance == "balanced":
        rarest = np.bincount(data.labels).min()
        kept = [rows[data.labels[rows] == label][:rarest] for label in range(len(data.classes))]
        rows = rng.permutation(np.concatenate(kept))
    if division.order != "shuffled":
        keys = data.times if division.order == "time" else data.places
        assert keys is not None
        rows = rows[np.argsort(keys[rows], kind="stable")]
    if division.own_split and data.own_test is not None:
        test = data.own_test[rows]
    else:
        test = np.arange(len(rows)) >= len(rows) - max(1, round(division.test * len(rows)))
    if test.all() or not test.any():
        raise AltextError(f"{len(rows)} rows are too few for both a training and a test part.")
    return Split(rows[~test], rows[test])
