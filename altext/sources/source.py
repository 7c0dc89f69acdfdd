"""What SOURCE means on the command line: rows with a text, perhaps a label, and the user's other cells."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, count, islice, repeat
from os import PathLike, fspath
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import from_json

from altext.errors import AltextError
from altext.messages import MAX_META_BYTES, MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS, explain
from altext.settings import MAX_CLASSES
from altext.sources.columns import Columns, flattened
from altext.sources.formats import open_table
from altext.sources.formats.built_in import BUILT_IN, OTHER_PART, built_in_table
from altext.sources.formulas import EXPORT_MARK
from altext.sources.inputs import Pipe
from altext.sources.labels import Classes, check_classes
from altext.sources.settings import SourceSettings
from altext.sources.spool import Spool, encoded
from altext.sources.table import Cells, Even, Record, Skip, as_text, is_figure
from altext.text.identity import text_id

log = logging.getLogger(__name__)

EMPTY = Skip("empty text")
TOTALS = Skip("a row of totals")
TOTALS_TEXTS = frozenset({"Total", "TOTAL", "Grand Total"})
PROGRESS_ROWS = 10_000
# The producer adds the id once more, under the name `id`.
MOST_OTHER_BYTES = MAX_META_BYTES - 1000
# In JSON, no character takes more.
CHARACTER_BYTES = 6


class Row(NamedTuple):
    id: str
    """`<file digest>:<row number>`, the same in whatever order the file is read."""
    text: str
    label: str | None
    meta: Cells | None = None
    """The cells other than the text and the label."""
    label_cell: Any = None
    """The label as the file has it."""


Parts = tuple[int, str, str, Any, Cells | None]
"""A row's number, its text, its label cell as text and as it is, and its other cells."""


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
            follow = follow and not settings.shuffle
            self.table, origin = open_table(name, settings, follow=follow)
            self.digest = origin.digest
            if isinstance(origin, Pipe):
                self.name, self.live = origin.name, follow
                if self.live:
                    origin.stop_keeping()
        self.shuffle_seed = settings.seed if settings.shuffle or name in BUILT_IN else None
        self.skipped: Counter[str] = Counter()
        """How many rows were left out for each reason."""
        self.first_skipped: dict[str, int] = {}
        self.unscored: Collection[str] = ()
        """The ids of texts whose label the learner is given beforehand. Their rows come with none."""
        self._label_cells: Counter[str] = Counter()
        self._label_changes = 0
        self._shuffled: Spool | None = None
        self._progress = None if self.live else progress

        if not (self.table.sample or self.table.header):
            self._refuse_as_empty()
        self.columns = Columns(self.name, self.table, settings)
        self.spell_like(classes)
        if not self.live:
            self._check()
        if (
            settings.label_map
            and self.columns.label is None
            and not (self.live and self.columns.awaits_label)
        ):
            raise AltextError(f"--label-map needs labels, and {self.name} shows none. Pass --label-column.")

    def __len__(self) -> int:
        return self._label_cells.total()

    def __iter__(self) -> Iterator[Row]:
        parts = self._counted(self._parts()) if self.live else self._parts()
        digest, classes, unscored = self.digest, self._classes, self.unscored
        for number, text, typed, cell, meta in islice(self._shuffled or parts, self.settings.limit):
            label = None if unscored and text_id(text) in unscored else classes[typed]
            # Row(...) itself would take a tenth of the time for a short text.
            yield tuple.__new__(Row, (f"{digest}:{number}", text, label, meta or None, cell))

    @property
    def classes(self) -> dict[str, int]:
        """How many rows each class has."""
        counts: Counter[str] = Counter()
        for cell, rows in self._label_cells.items():
            if label := self._classes[cell]:
                counts[label] += rows
        return dict(sorted(counts.items()))

    @property
    def labelled(self) -> int:
        return sum(self.classes.values())

    @property
    def sorted_by_label(self) -> bool:
        """A learner would then meet one class at a time."""
        kinds = len(self._label_cells)
        return len(self.classes) > 1 and self._label_changes <= kinds and len(self) >= 20 * kinds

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
        parts = self._parts(tally=True, others=self.shuffle_seed is not None)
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
        why = "".join(f" Skipped {rows:,}: {reason}." for reason, rows in self.skipped.items())
        if self.table.unit == "file":
            why += " In a folder, each review is a .txt file. To read a table, name its file."
        raise AltextError(f"{self.name} holds no reviews.{why}")

    def _counted(self, parts: Iterator[Parts]) -> Iterator[Parts]:
        counts, last = self._label_cells, None
        for each in parts:
            if (cell := each[2]) != last:
                self._label_changes, last = self._label_changes + 1, cell
                if cell not in counts and self._classes[cell] and self._classes.count > MAX_CLASSES:
                    raise AltextError(
                        f"The column {self.columns.label!r} of {self.name} has more than {MAX_CLASSES} "
                        "different labels, which is the limit. Pass another --label-column, or 'none'."
                    )
            counts[cell] += 1
            yield each

    def _parts(self, *, tally: bool = False, others: bool = True) -> Iterator[Parts]:
        """With `tally`, this is the first reading, which checks the rows and counts those left out."""
        numbers, tally = count(1), tally or self.live
        if self.live or self.columns.nests or not self.table.blocks:
            return self._one_by_one(self.table.records(), numbers, tally, others)
        return chain.from_iterable(
            (even and self._all_at_once(even, numbers, tally, others))
            or self._one_by_one(records, numbers, tally, others)
            for records, even in self.table.blocks()
        )

    def _one_by_one(
        self, records: Iterable[Record], numbers: Iterator[int], tally: bool, others: bool
    ) -> Iterator[Parts]:
        columns = self.columns
        for (place, cells), number in zip(records, numbers, strict=False):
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
                typed = as_text(label)
                skip = self._no_review(text, typed) or (_fault(text, label, cells) if tally else None)
            if skip is None:
                yield number, text, typed, label, from_json(encoded(cells)) if cells and others else None
            elif tally and skip is not OTHER_PART:
                self._pass_over(place, skip)

    def _all_at_once(
        self, even: Even, numbers: Iterator[int], tally: bool, others: bool
    ) -> Iterator[Parts] | None:
        """What `_one_by_one` would give, or None if any record needs a closer look."""
        columns = self.columns
        if columns.awaits_label:
            columns.look_for_label(dict.fromkeys(even.names))
        texts = even.take(columns.text)
        labels = even.take(columns.label) if columns.label else [None] * len(texts)
        try:
            shortest = min(map(len, map(str.lstrip, texts)))
            distinct = set(labels)
        except TypeError:
            return None
        if not shortest or (shortest <= max(map(len, TOTALS_TEXTS)) and not TOTALS_TEXTS.isdisjoint(texts)):
            return None
        if tally and (
            max(map(len, texts)) > MAX_TEXT_CHARACTERS
            or max(len(as_text(label)) for label in distinct) > MAX_NAME_CHARACTERS
            or even.characters() * CHARACTER_BYTES > MOST_OTHER_BYTES
        ):
            return None
        own = list(islice(numbers, len(texts)))
        if tally and self._progress and own[-1] % PROGRESS_ROWS < len(own):
            self._progress(own[-1])
        typed: Iterable[Any] = labels if set(map(type, distinct)) == {str} else map(as_text, labels)
        return zip(
            own, texts, typed, labels, chain(even.rest() if others else (), repeat(None)), strict=False
        )

    def _no_review(self, text: str, label: str) -> Skip | None:
        if not text or text.isspace():
            return EMPTY
        if text in TOTALS_TEXTS and (
            not label or (is_figure(label) and not self.columns.is_usual_label(label))
        ):
            return TOTALS
        return None

    def _pass_over(self, place: int, skip: Skip) -> None:
        if skip.fault:
            message = f"{self.name}, {self.table.unit} {place}: {skip.fault}"
            if not self.live:
                raise AltextError(message)
            # A stream cannot be mended and sent again.
            log.warning("Skipped %s", message)
        self.skipped[skip.reason] += 1
        self.first_skipped.setdefault(skip.reason, place)


def _fault(text: str, label: Any, others: Cells) -> Skip | None:
    if len(text) > MAX_TEXT_CHARACTERS:
        return _too_long("text", len(text), "characters", MAX_TEXT_CHARACTERS)
    if isinstance(label, str):
        if len(label) > MAX_NAME_CHARACTERS:
            return _too_long("label", len(label), "characters", MAX_NAME_CHARACTERS)
    elif isinstance(label, dict) or (isinstance(label, list) and len(label) > 1):
        advice = "Pass another --label-column, or 'none'."
        return Skip("several labels", f"a review has one label, and this has {label!r:.100}. {advice}")
    if others and (size := len(encoded(others))) > MOST_OTHER_BYTES:
        return _too_long("rest of the row", size, "bytes", MOST_OTHER_BYTES)
    return None


def _too_long(what: str, size: int, unit: str, most: int) -> Skip:
    return Skip("too long", f"the {what} has {size:,} {unit}; the limit is {most:,}.")


def read_source(name: str | PathLike[str], **settings: Any) -> Source:
    """Read a file, a folder or a built-in source. The keywords are those of `SourceSettings`."""
    try:
        checked = SourceSettings(**settings)
    except ValidationError as error:
        raise AltextError(f"{explain(error)}.") from None
    return Source(fspath(name), checked)
