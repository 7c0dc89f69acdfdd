"""Rows of named cells, written in the format that a file's ending names."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from altext.errors import AltextError
from altext.results.replacing import replacing
from altext.sources.formulas import guarded
from altext.sources.spool import Spool, encoded
from altext.sources.table import Cells

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# Excel keeps 15 digits of a number.
LARGEST_IN_A_SHEET = 10**15
# What XML cannot hold is written as _x000D_, so text that looks like that needs the same.
NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
PARQUET_GROUP_ROWS = 10_000


class Rows:
    """Any row may bring a new column, so the rows wait on disk until all are known."""

    def __init__(self, columns: Iterable[str], *, sheet: bool) -> None:
        self.kinds: dict[str, set[type]] = {name: set() for name in columns}
        self.ascii = True
        self._sheet = sheet
        self._spool = Spool()

    def __len__(self) -> int:
        return len(self._spool)

    def add(self, cells: Cells) -> None:
        for name, cell in cells.items():
            kinds = self.kinds.setdefault(name, set())
            if cell is not None:
                kinds.add(str if isinstance(cell, int) and abs(cell) >= 2**63 else type(cell))
                self.ascii = self.ascii and name.isascii() and str(cell).isascii()
        self._spool.append(cells)
        if self._sheet:
            self._check_sheet_limits(cells)

    def _check_sheet_limits(self, cells: Cells) -> None:
        longest = max(len(_for_xml(_as_text(cell)).encode("utf-16-le")) // 2 for cell in cells.values())
        for what, size, most in (
            ("rows", len(self) + 1, SHEET_ROWS),
            ("columns", len(self.kinds), SHEET_COLUMNS),
            ("characters in a cell", longest, CELL_CHARACTERS),
        ):
            if size > most:
                raise AltextError(
                    f"A sheet holds at most {most:,} {what}, and row {len(self):,} needs {size:,}. "
                    "Write .csv, .jsonl or .parquet instead."
                )

    def __iter__(self) -> Iterator[list[Any]]:
        return (list(map(cells.get, self.kinds)) for cells in self._spool)


def _as_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else encoded(cell).decode()


def _for_xml(text: str) -> str:
    return NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _write_csv(rows: Rows, file: BinaryIO, separator: str = ",") -> None:
    # Without the mark, Excel garbles whatever is not ASCII.
    text = io.TextIOWrapper(file, "utf-8" if rows.ascii else "utf-8-sig", newline="")
    table = csv.writer(text, delimiter=separator)
    for row in chain([list(rows.kinds)], rows):
        table.writerow(guarded(cell) if isinstance(cell, str) else _as_text(cell) for cell in row)
    text.detach()


def _write_json_lines(rows: Rows, file: BinaryIO) -> None:
    file.writelines(encoded(dict(zip(rows.kinds, row, strict=True))) + b"\n" for row in rows)


def _write_workbook(rows: Rows, file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def as_cell(value: Any) -> Any:
        if value in (None, ""):
            return None
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < LARGEST_IN_A_SHEET):
            return value
        cell = WriteOnlyCell(sheet, _for_xml(_as_text(value)))
        # Left to itself, a text that starts with = becomes a formula.
        cell.data_type = "s"
        return cell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("altext")
    sheet.freeze_panes = "A2"
    for row in chain([list(rows.kinds)], rows):
        sheet.append(list(map(as_cell, row)))
    book.save(file)


def _write_parquet(rows: Rows, file: BinaryIO) -> None:
    import pyarrow
    import pyarrow.parquet

    def kind_of(kinds: set[type]) -> str:
        fitting = (("bool", {bool}), ("int64", {int}), ("double", {int, float}))
        return next((name for name, fit in fitting if kinds and kinds <= fit), "string")

    kinds = {name: kind_of(found) for name, found in rows.kinds.items()}
    casts: dict[str, Callable[[Any], Any]] = {"string": _as_text, "double": float, "int64": int, "bool": bool}
    schema, remaining = pyarrow.schema(kinds.items()), iter(rows)
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(remaining, PARQUET_GROUP_ROWS)):
            columns = [
                [None if cell is None else casts[kind](cell) for cell in cells]
                for kind, cells in zip(kinds.values(), zip(*group, strict=True), strict=True)
            ]
            writer.write_table(pyarrow.table(columns, schema=schema))


WRITERS: dict[str, Callable[[Rows, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".tsv": partial(_write_csv, separator="\t"),
    ".jsonl": _write_json_lines,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}


@contextmanager
def table_file(path: Path, columns: Iterable[str]) -> Iterator[Rows]:
    """Gather rows, and write them on leaving. `columns` come first, even if there are no rows."""
    name = path.name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    if path.is_dir():
        raise AltextError(f"The output cannot be {path}, which is a folder. Name a file.")
    if not ending and path.is_relative_to("/dev"):
        ending = ".csv"
    if ending not in WRITERS:
        raise AltextError(f"The ending of {path} must name a format: {', '.join(WRITERS)}.")
    with replacing(path) as file:
        rows = Rows(columns, sheet=ending == ".xlsx")
        yield rows
        packed: Any = gzip.GzipFile("", "wb", 6, file) if name.endswith(".gz") else nullcontext(file)
        with packed as target:
            WRITERS[ending](rows, target)
