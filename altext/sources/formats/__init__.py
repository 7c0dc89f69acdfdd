"""Which reader a source needs. Its content decides, since pipes have no names and endings often mislead."""

import os
from pathlib import Path

from altext.errors import AltextError
from altext.sources.formats.built_in import BUILT_IN
from altext.sources.formats.delimited import PLAIN_LINES, delimited_table
from altext.sources.formats.fasttext import fasttext_table, is_fasttext
from altext.sources.formats.folder import Folder
from altext.sources.formats.json_files import is_json, json_table
from altext.sources.inputs import Input, Pipe
from altext.sources.settings import FileSettings
from altext.sources.table import Table, first_few

STANDARD_INPUT = "-"
UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as xlsx with no password, or as CSV",
    b"%PDF-": "a PDF file. Export the reviews as CSV",
    b"BZh91AY": "packed with bzip2. Unpack it first",
    b"\xfd7zXZ": "packed with xz. Unpack it first",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it first",
}


def open_table(name: str, settings: FileSettings, *, follow: bool) -> tuple[Table, Input | Folder]:
    path = Path(name)
    try:
        if name == STANDARD_INPUT:
            source: Input = Pipe("standard input", 0, settings.encoding, follow=follow)
        elif name and path.is_dir():
            folder = Folder(path, settings.encoding)
            return folder.table(), folder
        elif path.is_file():
            source = Input(name, settings.encoding)
        elif path.is_fifo():
            source = Pipe(name, os.open(path, os.O_RDONLY), settings.encoding, follow=follow)
        else:
            raise AltextError(
                f"{name} is not a file. Give a file, a folder, - for standard input, "
                f"or one of: {', '.join(BUILT_IN)}."
            )
    except OSError as error:
        raise AltextError(f"Cannot read {name}: {error.strerror}.") from None
    return _table(source, settings), source


def _table(source: Input, settings: FileSettings) -> Table:
    # These two readers are slow to import.
    if source.head.startswith(b"PAR1"):
        from altext.sources.formats.parquet import parquet_table

        return parquet_table(source)
    if source.head.startswith(b"PK\x03\x04"):
        from altext.sources.formats.workbook import workbook_table

        return workbook_table(source, settings)
    if source.head[257:262] == b"ustar":
        raise AltextError(f"{source.name} is a tar archive. Unpack it, and give the folder or a file in it.")
    for start, words in UNREADABLE.items():
        if source.head.startswith(start):
            raise AltextError(f"{source.name} is {words}.")

    head = first_few(source.lines(head=True))
    if head and head[0].count("\0") > len(head[0]) / 4:
        raise source.not_text()
    endings = set(Path(source.name.lower()).suffixes[-2:])
    if not settings.separator:
        lines = bool(endings & {".jsonl", ".ndjson"})
        if lines or ".json" in endings or (is_json(head) and not endings & {".csv", ".tsv"}):
            return json_table(source, head, lines=lines)
        starts_with_label = "".join(head[:1]).startswith("__label__")
        if starts_with_label or (is_fasttext(head) and not endings & {".csv", ".tsv"}):
            return fasttext_table(source)
    table = delimited_table(source, settings)
    # The first fastText label may come late, and must not then be taken for a part of the text.
    is_plain = table.format == PLAIN_LINES and table.header == ["column 1"]
    return fasttext_table(source, PLAIN_LINES) if is_plain else table
