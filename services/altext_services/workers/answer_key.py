"""The labels on `truth`, by review id. Only the simulated oracle may look."""

import sqlite3
from collections.abc import Iterable

from altext.errors import AltextError
from altext.messages import Truth
from altext_services.bus.contract import Bus, Record, Topic
from altext_services.bus.records import readable


class AnswerKey:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._reader = bus.reader(Topic.TRUTH)
        # SQLite keeps a database with no name in a few megabytes of memory, and the rest in a temporary file.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE truth (review TEXT PRIMARY KEY, label TEXT) WITHOUT ROWID")
        self.classes: set[str] = set()

    def follow(self) -> bool:
        """Take what has arrived, and say whether anything had."""
        records = self._reader.read()
        self._add(records)
        return bool(records)

    def look_up(self, reviews: list[str]) -> list[str | None]:
        labels = list(map(self._label, reviews))
        # A review and its truth are committed together, but our reader may be behind the learner's.
        if None in labels:
            self._add(self._reader.read_to(self._bus.ends(Topic.TRUTH)))
            labels = list(map(self._label, reviews))
        return labels

    def close(self) -> None:
        self._reader.close()
        self._db.close()

    def _label(self, review: str) -> str | None:
        row = self._db.execute("SELECT label FROM truth WHERE review = ?", (review,)).fetchone()
        return row[0] if row else None

    def _add(self, records: Iterable[Record]) -> None:
        try:
            with self._db:
                self._db.executemany(
                    "REPLACE INTO truth VALUES (?, ?)", map(self._row, readable(records, Truth))
                )
        except sqlite3.Error as error:
            raise AltextError(
                f"Cannot write the oracle's temporary file ({error}). Set TMPDIR to a folder with room."
            ) from None

    def _row(self, truth: Truth) -> tuple[str, str]:
        self.classes.add(truth.label)
        return truth.id, truth.label
