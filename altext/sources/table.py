"""A CSV file with a header, read strictly: what cannot be understood is an error, never a guess."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from altext.errors import AltextError
from altext.messages import MAX_TEXT_CHARACTERS


def read_table(path: Path, required: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with its line number. Column names are trimmed and in lower case."""
    open_text = gzip.open if path.suffix.lower() == ".gz" else open
    line = 0
    try:
        with open_text(path, "rt", encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, strict=True, skipinitialspace=True)
            header: list[str] = []
            for cells in reader:
                first_line, line = line + 1, reader.line_num
                if not any(map(str.strip, cells)):
                    continue
                if not header:
                    header = _checked_header(path, cells, required)
                elif len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
                    raise AltextError(
                        f"{path}, line {first_line}: {len(cells)} cells under a header of {len(header)}. "
                        "A text that holds a comma or a line break must be in double quotes."
                    )
                # Files that were joined end to end repeat their header.
                elif column_name(cells[0]) != header[0] or _names(cells) != header:
                    yield first_line, dict(zip(header, cells, strict=False))
    except UnicodeDecodeError:
        raise AltextError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except csv.Error as error:
        raise AltextError(
            f"{path}, line {line + 1}: {error}. Close every quoted cell, double the quotes inside it, "
            f"and keep it under {MAX_TEXT_CHARACTERS:,} characters."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise AltextError(f"Cannot read {path}: {error}") from None


def column_name(cell: str) -> str:
    return cell.strip().lstrip("\ufeff").lower()


def _names(cells: list[str]) -> list[str]:
    names = [column_name(cell) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _checked_header(path: Path, cells: list[str], required: list[str]) -> list[str]:
    header = _names(cells)
    for name in header:
        if name and header.count(name) > 1:
            raise AltextError(f"{path} has two columns named {name!r}. Rename one.")
    for name in required:
        if name not in header:
            found = ", ".join(repr(column[:40]) for column in header[:10])
            raise AltextError(
                f"{path} has no column named {name!r}; its first row holds {found}. Give a comma-separated "
                "file that starts with a header, and name its columns with --text-column and --label-column."
            )
    return header
