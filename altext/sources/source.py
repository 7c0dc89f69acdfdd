"""What SOURCE means on the command line: rows with a text, perhaps a label, and the user's other cells."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

from pydantic_core import from_json

from altext.errors import AltextError
from altext.messages import MAX_META_BYTES, MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS
from altext.settings import MAX_CLASSES
from altext.sources.built_in import BUILT_IN, OTHER_PART, built_in_table
from altext.sources.columns import Columns, flattened
from altext.sources.formats import open_table
from altext.sources.formulas import EXPORT_MARK
from altext.sources.inputs import Pipe
from altext.sources.labels import Classes, check_classes
from altext.sources.settings import SourceSettings
from altext.sources.spool import Spool, encoded
from altext.sources.table import Cells, Skip, as_text
from altext.text.identity import text_id

log = logging.getLogger(__name__)

EMPTY = Skip("empty text")
TOTALS = Skip("a row of totals")
PROGRESS_ROWS = 10_000


class Row(NamedTuple):
    id: str
    """`<file digest>:<row number>`, the same in whatever order the file is read."""
    text: str
    label: str | None
    meta: Cells | None = None
    """The cells other than the text and the label."""
    label_cell: Any = None
    """The label as the file has it."""


Parts = tuple[int, str, Any, Cells]
"""A row's number, text, label cell and other cells."""


class Source:
    """Rows that can be read again and again, in bounded memory. All are checked before the first is given.

    A pipe that is followed is the exception: it is `live`, gives its rows once, as they come, and is counted
    along the way.
    """

    def __init__(
        self,
        name: str,
        settings: SourceSettings,
        *,
        classes: Collection[str] = (),
        follow: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> None:
        """Labels are spelled as `classes` has them."""
        self.name, self.digest, self.settings, self.live = name, name, settings, False
        if name in BUILT_IN:
            self.table = built_in_table(name)
        else:
            self.table, origin = open_table(name, settings)
            self.digest = origin.digest
            if isinstance(origin, Pipe):
                self.name, self.live = origin.name, follow and not settings.shuffle
                if self.live:
                    origin.stop_keeping()
        self.shuffle_seed = settings.seed if settings.shuffle or name in BUILT_IN else None
        self.skipped: Counter[str] = Counter()
        """How many rows were left out for each reason."""
        self.first_skipped: dict[str, int] = {}
        self.unscored: Collection[str] = ()
        """The ids of texts whose label the learner is given beforehand. Their rows come with none."""
        self._label_cells: Counter[str] = Counter()
        self._shuffled: Spool | None = None
        self._progress = None if self.live else progress

        if not (self.table.sample or self.table.header):
            self._refuse_as_empty()
        self.columns = Columns(self.name, self.table, settings)
        self.spell_like(classes)
        if settings.label_map and self.columns.label is None and not self.columns.awaits_label:
            raise AltextError(f"--label-map needs labels, and {self.name} shows none. Pass --label-column.")
        if not self.live:
            self._check()

    def __len__(self) -> int:
        return self._label_cells.total()

    def __iter__(self) -> Iterator[Row]:
        parts = self._counted(self._parts()) if self.live else self._parts()
        digest, classes, unscored = self.digest, self._classes, self.unscored
        for number, text, cell, meta in islice(self._shuffled or parts, self.settings.limit):
            label = None if unscored and text_id(text) in unscored else classes[as_text(cell)]
            yield Row(f"{digest}:{number}", text, label, from_json(encoded(meta)) if meta else None, cell)

    @property
    def classes(self) -> dict[str, int]:
        """How many rows each class has."""
        counts: Counter[str] = Counter()
        for cell, count in self._label_cells.items():
            if label := self._classes[cell]:
                counts[label] += count
        return dict(sorted(counts.items()))

    @property
    def labelled(self) -> int:
        return sum(self.classes.values())

    @property
    def unmapped(self) -> list[str]:
        """Labels for which the label map has no rule."""
        return sorted(self._classes.unmapped)

    def spell_like(self, classes: Collection[str]) -> None:
        self._classes = Classes(self.settings.label_map, classes, verbatim=EXPORT_MARK in self.columns.all)
        self._classes.settle(self._label_cells)

    def check_classes(self, allowed: Collection[str], origin: str) -> None:
        check_classes(self.name, self.classes, allowed, origin)

    def _check(self) -> None:
        parts = self._parts(tally=True)
        if self.shuffle_seed is not None:
            self._shuffled = Spool()
            for each in parts:
                self._shuffled.append(each)
            self._shuffled.shuffle(self.shuffle_seed)
            parts = iter(self._shuffled)
        for _ in islice(self._counted(parts), self.settings.limit):
            pass
        self._classes.settle(self._label_cells)
        if not len(self):
            self._refuse_as_empty()
        label, columns = self.columns.label, self.columns
        if label and label not in columns.all and self._label_cells.keys() == {""}:
            raise columns.missing(label, "label")
        if self.unmapped and not self.classes:
            raise AltextError(
                f"--label-map fits no label of {self.name}, which has labels such as {self.unmapped[0]!r}."
            )

    def _refuse_as_empty(self) -> None:
        if self.skipped[EMPTY.reason]:
            raise AltextError(f"Every cell in the column {self.columns.text!r} of {self.name} is empty.")
        # A fault in the first record leaves the sample empty too, and is the better thing to report.
        for place, cells in self.table.records():
            if isinstance(cells, Skip) and cells.fault:
                self._pass_over(place, cells)
        raise AltextError(f"{self.name} holds no reviews.")

    def _counted(self, parts: Iterator[Parts]) -> Iterator[Parts]:
        counts = self._label_cells
        for each in parts:
            cell = as_text(each[2])
            if cell not in counts and self._classes[cell] and self._classes.count > MAX_CLASSES:
                raise AltextError(
                    f"The column {self.columns.label!r} of {self.name} has more than {MAX_CLASSES} different "
                    "labels, which is the limit. Pass another --label-column, or 'none'."
                )
            counts[cell] += 1
            yield each

    def _parts(self, *, tally: bool = False) -> Iterator[Parts]:
        """With `tally`, this is the first reading, which checks the rows and counts those left out."""
        columns, tally = self.columns, tally or self.live
        for number, (place, cells) in enumerate(self.table.records(), 1):
            if tally and self._progress and not number % PROGRESS_ROWS:
                self._progress(number)
            if isinstance(cells, Skip):
                skip: Skip | None = cells
            else:
                if columns.nests:
                    cells = flattened(cells, columns.nests)
                if columns.awaits_label:
                    columns.look_for_label(cells)
                text = as_text(cells.pop(columns.text, None))
                label = cells.pop(columns.label, None) if columns.label else None
                skip = _no_review(text, label) or (_fault(text, label, cells) if tally else None)
            if skip is None:
                yield number, text, label, cells  # type: ignore[misc]
            elif tally and skip is not OTHER_PART:
                self._pass_over(place, skip)

    def _pass_over(self, place: int, skip: Skip) -> None:
        if skip.fault:
            message = f"{self.name}, {self.table.unit} {place}: {skip.fault}"
            if not self.live:
                raise AltextError(message)
            # A stream cannot be mended and sent again.
            log.warning("Skipped %s", message)
        self.skipped[skip.reason] += 1
        self.first_skipped.setdefault(skip.reason, place)


def _no_review(text: str, label: Any) -> Skip | None:
    if not text or text.isspace():
        return EMPTY
    return TOTALS if text in ("Total", "TOTAL", "Grand Total") and not label else None


def _fault(text: str, label: Any, others: Cells) -> Skip | None:
    if len(text) > MAX_TEXT_CHARACTERS:
        return _too_long("text", len(text), "characters", MAX_TEXT_CHARACTERS)
    if isinstance(label, str):
        if len(label) > MAX_NAME_CHARACTERS:
            return _too_long("label", len(label), "characters", MAX_NAME_CHARACTERS)
    elif isinstance(label, dict) or (isinstance(label, list) and len(label) > 1):
        return Skip("several labels", f"a review has one label, and this has {label!r:.100}.")
    # The producer adds the id once more, under the name `id`.
    if others and (size := len(encoded(others))) > (most := MAX_META_BYTES - 1000):
        return _too_long("rest of the row", size, "bytes", most)
    return None


def _too_long(what: str, size: int, unit: str, most: int) -> Skip:
    return Skip("too long", f"the {what} has {size:,} {unit}; the limit is {most:,}.")


def read_source(name: str, **settings: Any) -> Source:
    """Read a file, a folder or a built-in source. The keywords are those of `SourceSettings`."""
    return Source(name, SourceSettings(**settings))
