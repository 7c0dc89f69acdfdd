"""A folder for each class and a file for each review, as in aclImdb."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from altext.errors import AltextError
from altext.messages import MAX_TEXT_CHARACTERS
from altext.sources.inputs import not_text
from altext.sources.table import Record, Skip, Table, sample_of

SPLITS = {"train", "test", "dev", "val", "valid", "validation"}
UNLABELLED = {"unsup", "unlabelled", "unlabeled"}
ENDINGS = {"", ".txt", ".text", ".md", ".eml"}


class Folder:
    def __init__(self, root: Path, encoding: str) -> None:
        self._root = root
        self._encoding = encoding
        found = (path.relative_to(root) for path in root.glob("*/**/*"))
        files = (
            path for path in (*found, *(Path(p.name) for p in root.iterdir())) if (root / path).is_file()
        )
        visible = [path.as_posix() for path in files if not any(part[0] == "." for part in path.parts)]
        # A folder has no order of its own, and by name, one whole class would come first.
        self._files = sorted(visible, key=lambda name: hashlib.sha256(_bytes(name)).digest())
        self._has_classes = any(_place(name)[1] for name in self._files)

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name in self._files:
            digest.update(_bytes(f"{name}\0{self._read(name)}\0"))
        return digest.hexdigest()[:16]

    def table(self) -> Table:
        sample = sample_of(self._records())
        header = list(sample[0]) if sample else ["text"]
        return Table("a folder with a file for each review", self._records, sample, header, "file")

    def _records(self) -> Iterator[Record]:
        return enumerate(map(self._read, self._files), 1)

    def _read(self, name: str) -> dict[str, str] | Skip:
        path, (split, label) = self._root / name, _place(name)
        if self._has_classes and not label:
            return Skip("not in a class's folder")
        if path.suffix.lower() not in ENDINGS:
            return Skip("not a text file")
        try:
            with path.open(encoding=self._encoding) as file:
                text = file.read(MAX_TEXT_CHARACTERS + 1)
        except UnicodeError:
            raise not_text(str(path), self._encoding) from None
        except OSError as error:
            raise AltextError(f"Cannot read {path}: {error.strerror}.") from None
        if len(text) > MAX_TEXT_CHARACTERS:
            raise AltextError(f"{path} is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        # The id leaves the folder out, because that is the label.
        cells = {"id": _bytes(path.name).decode(), "text": text.removeprefix("\ufeff").rstrip("\n")}
        if self._has_classes:
            cells["label"] = "" if label.lower() in UNLABELLED else label
        return cells | ({"split": split} if split else {})


def _place(name: str) -> tuple[str, str]:
    """The split and the class of a file, either of which may be empty."""
    folders = name.split("/")[:-1]
    split = folders.pop(0) if folders and folders[0].lower() in SPLITS else ""
    return split, folders[0] if folders else ""


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
