"""JSON Lines, and JSON documents that hold a list of records or a set of columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from types import SimpleNamespace
from typing import Any

import ijson
from pydantic_core import from_json

from altext.errors import AltextError
from altext.sources.inputs import Input
from altext.sources.spool import encoded
from altext.sources.table import Block, Cells, Even, Record, Skip, Table, in_blocks, sample_of

OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*([\[{"]|\]\s*$))')


def is_json(head: list[str]) -> bool:
    return bool(OPENING.match("".join(head[:20])))


def json_table(source: Input, head: list[str], *, lines: bool) -> Table:
    """With `lines`, the file's name says that it has one value a line."""
    filled = [line for line in head if line.strip()]
    by_name = lines and (not is_json(filled) or _has_records(filled[1:]))
    if by_name or _is_one_value_a_line(filled):
        return _lines_table(source, head)
    path = _path_to_records(source)
    # A stream's first record may be mostly objects, and more of it may be long in coming.
    if not (path or source.can_look_ahead) and _has_records(filled):
        return _lines_table(source, head)
    sample = sample_of(_items(source, path, head=bool(path)))
    return Table("JSON", lambda: _items(source, path), sample, unit="record")


def _has_records(lines: list[str]) -> bool:
    return bool(lines) and all(line.startswith("{") and line.rstrip().endswith("}") for line in lines[:2])


def _is_one_value_a_line(lines: list[str]) -> bool:
    try:
        first = from_json(lines[0])
    except (ValueError, IndexError):
        return False
    if len(lines) > 1 or not isinstance(first, dict):
        return len(lines) > 1
    # A lone line may be a whole document, and then most of it is the list or the columns.
    inside = sum(len(str(value)) for value in first.values() if isinstance(value, list | dict))
    return ("text" in first and isinstance(first["text"], str)) or inside < len(lines[0]) / 2


def _cells(value: Any) -> Cells:
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {f"column {number}": cell for number, cell in enumerate(value, 1)}
    return {"text": value}


def _lines_table(source: Input, head: list[str]) -> Table:
    def blocks() -> Iterator[Block]:
        first = 1
        for lines in in_blocks(source.lines()):
            yield _lines(lines, first), _even(lines)
            first += len(lines)

    return Table("JSON Lines", lambda: _lines(source.lines()), sample_of(_lines(head)), blocks=blocks)


def _lines(lines: Iterable[str], first: int = 1) -> Iterator[Record]:
    for number, line in enumerate(lines, first):
        if line.strip():
            try:
                yield number, _cells(from_json(line))
            except ValueError as error:
                problem = str(error).replace("line 1 ", "")
                yield number, Skip("not JSON", f"this is not valid JSON: {problem}.")


def _even(lines: list[str]) -> Even | None:
    try:
        records = list(map(from_json, lines))
    except ValueError:
        return None
    if set(map(type, records)) != {dict}:
        return None
    return Even(
        chain.from_iterable(records),
        lambda name: [record.pop(name, None) for record in records],
        lambda: from_json(encoded(records)),
        lambda: max(map(len, lines)),
    )


@contextmanager
def _parsing(source: Input, *, head: bool) -> Iterator[object]:
    """The document as UTF-8, which is all that the parser takes."""
    with source.text(head=head) as file:
        try:
            yield SimpleNamespace(read=lambda size: file.read(size).removeprefix("\ufeff").encode())
        except ijson.JSONError as error:
            problem = " ".join(str(error).replace("(right here) ------^", "").split())
            raise AltextError(f"{source.name} is not valid JSON: {problem:.200}") from None


def _path_to_records(source: Input) -> str:
    """The list that holds the most text, however deep. Empty if there is no list of records."""
    weights: Counter[str] = Counter()
    records = {"item"}
    with suppress(AltextError), _parsing(source, head=True) as file:
        for path, event, value in ijson.parse(file, multiple_values=True):
            steps = path.split(".")
            outermost = ".".join(steps[: steps.index("item") + 1]) if "item" in steps else ""
            if event == "string":
                weights[outermost] += len(value)
            elif event in ("start_map", "start_array") and path == outermost:
                records.add(path)
    return next((path for path, _ in weights.most_common(1) if path in records), "")


def _items(source: Input, path: str, *, head: bool = False) -> Iterator[Record]:
    with _parsing(source, head=head) as file:
        values = ijson.items(file, path, use_float=True, multiple_values=True)
        if not path:
            values = (record for document in values for record in _unpacked(document))
        yield from enumerate(map(_cells, values), 1)


def _unpacked(document: Any) -> Iterable[Any]:
    """The records of a set of columns, as pandas writes by default, or of an object keyed by id."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if not all(isinstance(value, list | dict) for value in document.values()):
        return [document]
    parts = {name: dict(enumerate(v)) if isinstance(v, list) else v for name, v in document.items()}
    rows = list(dict.fromkeys(row for part in parts.values() for row in part))
    if all(str(row).isdigit() for row in rows):
        return ({name: part.get(row) for name, part in parts.items()} for row in rows)
    return ({"id": name} | part for name, part in parts.items())
