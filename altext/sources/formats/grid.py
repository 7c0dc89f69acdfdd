"""Rows of cells, as in a CSV file or a sheet: where the header is, and the records below it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from altext.sources import names
from altext.sources.formulas import EXPORT_MARK, unguarded
from altext.sources.labels import MISSING, label_key
from altext.sources.profile import Profile
from altext.sources.settings import FileSettings
from altext.sources.table import (
    Block,
    Cells,
    Even,
    Record,
    Skip,
    Table,
    as_text,
    in_blocks,
    is_figure,
    sample_of,
)

MOST_TITLE_ROWS = 20

Line = tuple[int, list[Any]]
"""A row that is not blank, with its number. One that could not be parsed is `Unparsed`."""
Rows = Sequence[Sequence[str]]


class Unparsed(list[Any]):
    def __init__(self, fault: str) -> None:
        self.skip = Skip("badly quoted", fault)


def usual_width(rows: Rows) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def column(rows: Rows, number: int) -> Profile:
    return Profile(row[number] for row in rows if number < len(row))


def has_some_labels(rows: Rows) -> bool:
    labels = column(rows, 1)
    return max(map(len, rows)) == 2 and len(labels.values) > 4 and labels.categories


def named_header(rows: Rows, settings: FileSettings) -> int | None:
    """The row near the top with the most names that columns are known to have."""
    width, best, most = usual_width(rows), None, 0
    for number, row in enumerate(rows[:MOST_TITLE_ROWS]):
        filled = [cell for cell in row if cell]
        known = sum(
            (names.is_known(cell) and cell[-1] not in ".!")
            or names.same_name(cell, settings.text_column or "")
            for cell in filled
            if len(cell) < 200
        )
        # A title has one cell, and in a list of texts, any line might be 'Review'.
        in_place = len(filled) > 1 and (number == 0 or len(row) >= width or known > 1)
        alone = len(filled) == 1 and (len(row) == width or number == 0) and _is_sole_name(number, rows)
        if known > most and (in_place or alone) and (known > 1 or _stands_out(row, rows[number + 1 :])):
            best, most = number, known
    return best


def _is_sole_name(number: int, rows: Rows) -> bool:
    """Whether a row with one name heads a table. Beside it may be an index, which has no name."""
    row, below = rows[number], rows[number + 1 :]
    if len(row) == 1:
        return number < 2 and usual_width(below) < 2
    return (bool(row[-1]) and len(row) == 2) or all(sum(map(bool, each)) == 1 for each in below)


def _stands_out(row: Sequence[str], below: Rows) -> bool:
    """A header holds no figure, and no value that its column repeats."""
    others = [each for each in below if each != row]
    profiles = ((cell, column(others, number)) for number, cell in enumerate(row) if cell)
    return not any(
        is_figure(cell) or (cells.categories and label_key(cell) in cells.distinct)
        for cell, cells in profiles
    )


def find_header(rows: Rows, settings: FileSettings) -> int | None:
    if settings.header is False or not rows:
        return None
    if (named := named_header(rows, settings)) is not None:
        return named
    if _is_numbering(rows[0]):
        return 0
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(filled[len(rows) // 2 :]).most_common(1)[0][0]
    first = next(number for number, count in enumerate(filled) if count >= usual)
    row, below = rows[first], rows[first + 1 :]
    if settings.header:
        return first
    if first >= MOST_TITLE_ROWS or filled[first] < 2 or not _stands_out(row, below):
        return None
    columns = [(cell, column(below, n)) for n, cell in enumerate(row) if cell.casefold() not in MISSING]
    if any(cells.figures for _, cells in columns):
        return first
    like_names = all(len(cell.split()) <= 3 and cell[-1] not in ".!" for cell, _ in columns)
    unlike_cells = all(
        cells.categories or cells.length > 2 * len(cell) for cell, cells in columns if cells.prose
    )
    return first if like_names and unlike_cells and len(below) > 2 else None


def _is_numbering(row: Sequence[str]) -> bool:
    """pandas numbers the columns that have no names, and gives its index none."""
    numbers = row[1:] if row[0] == "" else row
    return len(numbers) > 1 and list(numbers) == list(map(str, range(len(numbers))))


def _column_names(header: Sequence[str], width: int) -> list[str]:
    found: list[str] = []
    for number in range(width):
        name = (header[number] if number < len(header) else "") or f"column {number + 1}"
        found.append(f"{name} ({number + 1})" if name in found else name)
    return found


def grid_table(
    format: str, head: list[Line], read: Callable[[], Iterator[Line]], settings: FileSettings, *, sheet: bool
) -> Table:
    """In a `sheet`, a cell cannot slip into the wrong column, so rows may be of any length."""
    head = [line for line in head if line[1]]
    rows = [[as_text(cell).strip() for cell in cells] for _, cells in head]
    at = find_header(rows, settings)
    header, start = ([], 0) if at is None else (rows[at], head[at][0])
    body = rows if at is None else rows[at:]
    # In a list of texts of which only some have a label, the others may lack the separator too.
    seldom_labelled = not header and usual_width(rows) == 1 and has_some_labels(rows)
    width = max(map(len, body), default=0) if sheet or seldom_labelled else len(header) or usual_width(rows)
    while width and not any(len(row) >= width and row[width - 1] for row in body):
        width -= 1
    columns = _column_names(header, width)
    repeated = [name.casefold() for name in header[:width]]
    guarded = EXPORT_MARK in columns and not sheet
    ends_in_label = seldom_labelled or (
        width > 1 and names.is_wholly(columns[-1], names.CLASS | names.RATING)
    )

    def fitted(cells: list[Any]) -> list[Any] | None:
        # Half of a broken line is short too, but it has no id in front.
        lacks_label = ends_in_label and len(cells) == width - 1 and (width == 2 or _has_digit(cells[0]))
        if len(cells) < width:
            return cells + [""] * (width - len(cells)) if sheet or lacks_label else None
        return None if any(as_text(cell).strip() for cell in cells[width:]) else cells[:width]

    def records(lines: Iterable[Line]) -> Iterator[Record]:
        for number, cells in lines:
            if number <= start:
                continue
            if isinstance(cells, Unparsed):
                yield number, cells.skip
                continue
            row = cells if len(cells) == width else fitted(cells)
            if row is None:
                yield number, _misfit(len(cells), width)
            # Files that were joined end to end repeat their header.
            elif not (width > 1 and repeated and row[0] == header[0] and _folded(row) == repeated):
                yield number, dict(zip(columns, map(unguarded, row) if guarded else row, strict=True))

    def block(lines: list[Line]) -> Block:
        cells = [row for _, row in lines]
        if lines[0][0] <= start or set(map(len, cells)) != {width} or not width:
            return records(lines), None
        by_column = dict(zip(columns, zip(*cells, strict=True), strict=True))
        has_header = header and header[0] in by_column[columns[0]]
        return records(lines), None if has_header else _even(by_column)

    notes = [f"The header is on line {start}; what is above it is taken for a title"] if at else []
    return Table(
        format if header or width < 2 else f"{format}, with no header",
        lambda: records(read()),
        sample_of(records(head)),
        columns,
        "row" if sheet else "line",
        notes,
        None if sheet or guarded else lambda: map(block, in_blocks(read())),
    )


def _even(columns: dict[str, tuple[str, ...]]) -> Even:
    def rest() -> Iterable[Cells]:
        return map(dict, map(zip, repeat(tuple(columns)), zip(*columns.values(), strict=True)))

    def characters() -> int:
        return sum(len(name) + max(map(len, cells)) for name, cells in columns.items())

    return Even(columns, columns.pop, rest, characters)


def _has_digit(cell: Any) -> bool:
    return " " not in str(cell) and any(map(str.isdigit, str(cell)))


def _folded(row: list[Any]) -> list[str]:
    return [as_text(cell).strip().casefold() for cell in row]


def _misfit(cells: int, width: int) -> Skip:
    return Skip(
        "wrong number of cells",
        f"{cells} cells in a table of {width} columns. A text that holds the separator or a line break must "
        "be in double quotes. If each line is one whole review, pass --separator none.",
    )
