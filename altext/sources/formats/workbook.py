"""Excel workbooks: the sheet that holds the reviews, a row at a time."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from typing import Any
from xml.etree.ElementTree import ParseError

import openpyxl
from openpyxl.utils.escape import unescape

from altext.errors import AltextError
from altext.sources import names
from altext.sources.formats.grid import MOST_TITLE_ROWS, Line, grid_table
from altext.sources.inputs import Input
from altext.sources.settings import FileSettings
from altext.sources.table import Table, as_text, first_few

# These say that styles and drawings would be lost on saving, which never happens here.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def workbook_table(source: Input, settings: FileSettings) -> Table:
    with _opened(source) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible" or settings.sheet]
        heads = {sheet.title: head for sheet in sheets if (head := first_few(_rows(sheet)))}
    if not heads:
        raise AltextError(f"{source.name} holds no reviews: its sheets are empty.")
    title = _chosen(source.name, heads, settings.sheet)

    def read() -> Iterator[Line]:
        with _opened(source) as book:
            yield from _rows(book[title])

    table = grid_table(f"the sheet {title!r} of a workbook", heads[title], read, settings, sheet=True)
    if others := [repr(other) for other in heads if other != title]:
        table.notes.append(f"Other sheets, which --sheet would read: {', '.join(others)}")
    return table


def _chosen(name: str, heads: dict[str, list[Line]], wanted: str | None) -> str:
    def has_texts(head: list[Line]) -> bool:
        cells = (cell for _, row in head[:MOST_TITLE_ROWS][:-1] for cell in row)
        return any(names.is_wholly(as_text(cell), names.TEXT) for cell in cells)

    if wanted:
        fitting = [title for title in heads if names.same_name(title, wanted)]
    else:
        fitting = [title for title, head in heads.items() if len(heads) == 1 or has_texts(head)]
    if len(fitting) != 1:
        raise AltextError(f"{name} has the sheets {', '.join(map(repr, heads))}. Choose one with --sheet.")
    return fitting[0]


@contextmanager
def _opened(source: Input) -> Iterator[openpyxl.Workbook]:
    with source.binary() as file:
        try:
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                yield book
        except (zipfile.BadZipFile, KeyError, ValueError, ParseError):
            raise AltextError(
                f"{source.name} is a zip archive, but no whole xlsx workbook. Unpack it, or save it as xlsx."
            ) from None


def _rows(sheet: Any) -> Iterator[Line]:
    # Some programs state a sheet's size wrongly, and the rows beyond it would be lost.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = list(map(_cell, values))
        if any(as_text(cell).strip() for cell in cells):
            yield number, cells


def _cell(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return unescape(value) if isinstance(value, str) else value
