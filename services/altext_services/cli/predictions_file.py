"""The CSV file of `simulate --predictions`."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from altext.errors import AltextError
from altext.sources import Row
from altext.stream.learner import Decisions

FORMULA = re.compile(r"[=@]|[+-](?![\d.]*$)")


@contextmanager
def predictions_file(path: Path, source: Path) -> Iterator[Callable[[Sequence[Row], Decisions], None]]:
    """A function that writes one batch. An earlier file is replaced only when this one is complete."""
    if path.is_dir() or (path.exists() and source.exists() and path.samefile(source)):
        raise AltextError(
            f"--predictions cannot be {path}, which is a folder or the source. Name a new file."
        )
    # A pipe or a device cannot be replaced.
    in_place = path.exists() and not path.is_file()
    target = path if in_place else path.resolve()
    partial = target if in_place else target.with_name(f".{target.name}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["id", "label", "queried"])

            def write(rows: Sequence[Row], decisions: Decisions) -> None:
                asked = {ask.row for ask in decisions.asks}
                for number, (row, label) in enumerate(zip(rows, decisions.labels, strict=True)):
                    table.writerow([row.id, as_cell(label or ""), "true" if number in asked else "false"])

            yield write
        if not in_place:
            partial.replace(target)
    except OSError as error:
        raise AltextError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if not in_place and partial.exists():
            partial.unlink()


def as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if FORMULA.match(text) else text
