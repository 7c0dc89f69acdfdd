"""CSV, TSV and their kin, and how they are told from a plain list of texts."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from altext.messages import MAX_TEXT_CHARACTERS
from altext.sources.formats.grid import (
    Line,
    Rows,
    Unparsed,
    column,
    grid_table,
    has_some_labels,
    named_header,
    usual_width,
)
from altext.sources.inputs import Input
from altext.sources.profile import Profile
from altext.sources.settings import NONE, FileSettings
from altext.sources.table import SAMPLE_ROWS, Table, first_few, is_figure

# In a tie the first wins, since prose is likelier to hold the later ones.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
PLAIN_LINES = "one review a line"
QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def delimited_table(source: Input, settings: FileSettings) -> Table:
    head = first_few(source.lines(head=True))
    between_cells = settings.separator or _separator(head, settings)
    separator = between_cells or _one_quoted_column(source, head)
    if separator in (None, NONE):
        format, dialect = PLAIN_LINES, None
    else:
        format = (
            f"a table with {SEPARATORS.get(separator, repr(separator)) if between_cells else 'one column'}"
        )
        dialect = _dialect(source, head, separator)

    def read(lines: Iterable[str]) -> Iterator[Line]:
        if dialect:
            return _rows(lines, dialect)
        return ((n, [line.rstrip("\r\n")]) for n, line in enumerate(lines, 1) if line.strip())

    return grid_table(format, first_few(read(head)), lambda: read(source.lines()), settings, sheet=False)


def _rows(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Line]:
    reader, line = csv.reader(lines, strict=True, **dialect), 0
    while True:
        try:
            for cells in reader:
                if cells and (cells[0].strip() or any(map(str.strip, cells))):
                    yield line + 1, cells
                line = reader.line_num
            return
        except csv.Error as error:
            advice = "Close every quoted cell, double the quotes inside it, and keep it under"
            yield line + 1, Unparsed(f"{error}. {advice} {MAX_TEXT_CHARACTERS:,} characters.")
            line = reader.line_num


def _even(rows: Rows, width: int) -> float:
    return sum(len(row) == width for row in rows) / max(len(rows), 1)


def _trial(head: list[str], separator: str, *, skip_spaces: bool = True) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(head, delimiter=separator, skipinitialspace=skip_spaces)
        rows.extend([cell.strip() for cell in row] for row in islice(reader, SAMPLE_ROWS))
    return [row for row in rows if any(row)]


def _separator(head: list[str], settings: FileSettings) -> str | None:
    scores = {}
    for separator in SEPARATORS:
        rows = _trial(head, separator)
        if not any(len(row) > 1 for row in rows):
            continue
        at = named_header(rows, settings)
        named = at is not None and len(rows[at]) > 1
        width = len(rows[at]) if at is not None else usual_width(rows)
        even = _even(rows, width)
        if named or (at is None and _is_tabular(rows, head, separator, even)):
            scores[separator] = named, even
    return max(scores, key=scores.__getitem__, default=None)


def _is_tabular(rows: Rows, head: list[str], separator: str, even: float) -> bool:
    """Prose has commas too. Read as prose, though, a table would show the learner its labels."""
    split = [row for row in rows if len(row) > 1]
    if len(split) <= len(rows) / 2:
        return has_some_labels(rows) and sum(_has_tight(line, separator) for line in head) >= len(split)
    edges = Profile(row[0] for row in split), Profile(row[-1] for row in split)
    if separator == "\t" or any(edge.figures or (edge.categories and len(split) > 4) for edge in edges):
        return True
    if any(edge.verdicts for edge in edges):
        return True
    if even > 0.9 and any(f'"{separator}"' in line for line in head):
        return True
    tight = sum(_has_tight(line, separator) for line in head) >= len(split)
    columns = (column(split, number) for number in range(usual_width(split)))
    return tight and even > 0.7 and (len(split) > 2 or any(cells.tokens for cells in columns))


def _one_quoted_column(source: Input, head: list[str]) -> str | None:
    """A spreadsheet quotes the cells of a lone column too."""
    if {".csv", ".tsv"}.isdisjoint(Path(source.name.lower()).suffixes):
        return None
    fits = (mark for mark in ",;\t" if all(len(row) == 1 for row in _trial(head, mark)))
    return next(fits, None)


def _dialect(source: Input, head: list[str], separator: str) -> dict[str, Any]:
    rows = _trial(head, separator)
    width = usual_width(rows)
    lines = source.lines() if source.can_look_ahead else head
    if separator != "," and _quotes_are_text(lines, separator, width) and not _cuts_cells(head, separator):
        return {"delimiter": separator, "quoting": csv.QUOTE_NONE}
    # A space before a text is the user's own, unless separators are followed by one as a rule.
    quoted_after_space = _even(rows, width) > _even(_trial(head, separator, skip_spaces=False), width)
    spaced = sum(f"{separator} " in line and not _has_tight(line, separator) for line in head)
    return {"delimiter": separator, "skipinitialspace": quoted_after_space or spaced >= len(head) / 2}


def _cuts_cells(head: list[str], separator: str) -> bool:
    """Both lines of a quoted cell may hold one separator. Cut there, it would give classes of its own."""
    quoted = [cells for _, cells in _rows(head, {"delimiter": separator})]
    if len(set(map(len, quoted))) != 1:
        return False
    cut = [line.split(separator) for line in head]
    fewest = min(range(len(quoted[0])), key=lambda n: len(column(quoted[1:], n).distinct), default=0)
    # The header is among both.
    new = column(cut, fewest).distinct - column(quoted, fewest).distinct
    return not all(map(is_figure, new))


def _has_tight(line: str, separator: str) -> bool:
    return bool(re.search(rf"{re.escape(separator)}[^\s{re.escape(separator)}]", line))


def _quotes_are_text(lines: Iterable[str], separator: str, width: int) -> bool:
    """Programs join cells with tabs and quote nothing. Then each line is a row, and some quotes are stray."""
    stray = started = False
    for line in lines:
        if line.count(separator) == width - 1:
            started = True
            if not stray and '"' in line:
                cells = line.rstrip("\r\n").split(separator)
                stray = any(cell.startswith('"') and not QUOTED.fullmatch(cell) for cell in cells)
        elif started and line.strip():
            return False
    return stray
