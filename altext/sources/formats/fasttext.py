"""fastText's lines: `__label__good A joy.`"""

import re
from collections.abc import Iterable, Iterator

from altext.sources.inputs import Input
from altext.sources.table import Record, Table, sample_of

# The format allows a label anywhere in its line, and none may stay in the text.
LABEL = re.compile(r"__label__(\S+?)(?: ?,)?(?:\s|$)")


def is_fasttext(head: list[str]) -> bool:
    return any(line.startswith("__label__") or " __label__" in line or "\t__label__" in line for line in head)


def fasttext_table(source: Input, format: str = "fastText lines") -> Table:
    """A line with no label is a text and nothing else, so this also reads a plain list of texts."""
    return Table(format, lambda: _records(source.lines()), sample_of(_records(source.lines(head=True))))


def _records(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if "__label__" in line:
            parts = LABEL.split(line)
            labels = parts[1::2]
            yield (
                number,
                {"text": "".join(parts[::2]).strip(), "label": labels[0] if len(labels) == 1 else labels},
            )
        elif line.strip():
            yield number, {"text": line.rstrip("\r\n")}
