"""What every format is read into: numbered records of named cells."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from altext.errors import AltextError

SAMPLE_ROWS = 1000
BLOCK_ROWS = 100
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
DATE = re.compile(r"\d{1,4}[-/. ](\d{1,2}|[A-Z][a-z]{2,8})[-/. ]\d{2,4}([T ,]+\d[\w:.+\- ]{0,30})?")

Cells = dict[str, Any]
Item = TypeVar("Item")


class Skip(NamedTuple):
    """A record that holds no review."""

    reason: str
    fault: str | None = None
    """If the record is broken, what is wrong and how to mend it."""


Record = tuple[int, Cells | Skip]


class Even(NamedTuple):
    """Records that are all whole, to be taken by column. That is twice as fast as one by one."""

    names: Iterable[str]
    take: Callable[[str], Sequence[Any]]
    """Removes a column, and gives its cells."""
    rest: Callable[[], Iterable[Cells]]
    """The cells that were not taken, as JSON would hold them."""
    characters: Callable[[], int]
    """No record's rest is longer."""


Block = tuple[Iterable[Record], Even | None]
"""Some records one by one, and if they are even, the same again by column."""


@dataclass
class Table:
    format: str
    """In words, for the user."""
    records: Callable[[], Iterator[Record]]
    """Reads from the start. Each record comes with its place in the file."""
    sample: list[Cells]
    """The first records, from which the columns are chosen."""
    header: list[str] | None = None
    """The columns, unless each record names its own."""
    unit: str = "line"
    """What a record's place counts."""
    notes: list[str] = field(default_factory=list)
    blocks: Callable[[], Iterator[Block]] | None = None
    """The same as `records`, many at a time."""


def in_blocks(items: Iterator[Item]) -> Iterator[list[Item]]:
    return iter(lambda: list(islice(items, BLOCK_ROWS)), [])


def first_few(items: Iterable[Item]) -> list[Item]:
    """The start of a file may end in mid-record. A real fault is met again when all of it is read."""
    taken: list[Item] = []
    with suppress(AltextError):
        taken.extend(islice(items, SAMPLE_ROWS))
    return taken


def sample_of(records: Iterable[Record]) -> list[Cells]:
    return [cells for _, cells in first_few(records) if not isinstance(cells, Skip)]


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list) and len(cell) < 2:
        return as_text(cell[0]) if cell else ""
    if isinstance(cell, bool):
        return str(cell).lower()
    is_missing = cell is None or cell != cell
    return "" if is_missing else str(cell)


def is_figure(text: str) -> bool:
    return bool(NUMBER.fullmatch(text) or DATE.fullmatch(text))
