"""Each distinct text on `reviews`, by its id and by its words."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic_core import to_json

from altext.messages import BadRecord, Review
from altext.text.identity import text_id
from altext_services.bus.contract import Record
from altext_services.project.index.database import Database
from altext_services.project.index.words import match_expression, searchable

PAGE = 1000
LAST = 2**63 - 1


class Text(NamedTuple):
    number: int
    """Rises in order of arrival. It means nothing outside this index."""
    key: str
    """The text id, which queries and labels use."""
    review: str
    """The id of the first review that had it."""
    text: str


class Arrival(NamedTuple):
    key: str
    review: str
    text: str
    partition: int
    offset: int


class TextTable:
    # A text's partition and offset are those of its latest copy.
    SCHEMA = """
        CREATE TABLE texts (
            number INTEGER PRIMARY KEY, key TEXT UNIQUE, review TEXT, partition INTEGER, offset INTEGER,
            text TEXT
        );
        CREATE VIRTUAL TABLE words USING fts5 (
            text, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
        );
        CREATE TABLE text_count AS SELECT 0 AS texts;
    """

    def __init__(self, index: Database) -> None:
        self._index = index

    @staticmethod
    def decode(records: Sequence[Record]) -> list[Arrival]:
        """Blank texts and bad records are left out."""
        arrivals = []
        for partition, offset, _, value, _ in records:
            with suppress(BadRecord):
                review = Review.decode(value)
                if review.text.strip():
                    name = review.id_at(partition, offset)
                    arrivals.append(Arrival(text_id(review.text), name, review.text, partition, offset))
        return arrivals

    def add(self, arrivals: Sequence[Arrival]) -> None:
        with self._index.reading() as db:
            last = self._bounds().stop - 1
            db.executemany(
                "INSERT INTO texts (key, review, text, partition, offset) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (key) DO UPDATE SET partition = excluded.partition, offset = excluded.offset",
                arrivals,
            )
            new = db.execute("SELECT number, text FROM texts WHERE number > ?", (last,)).fetchall()
            db.executemany(
                "INSERT INTO words (rowid, text) VALUES (?, ?)", [(n, searchable(text)) for n, text in new]
            )
            db.execute("UPDATE text_count SET texts = texts + ?", (len(new),))

    def forget(self, before: Mapping[int, int]) -> None:
        """What the log has dropped must not live on here."""
        with self._index.reading() as db:
            for place in before.items():
                gone = db.execute("SELECT number, text FROM texts WHERE partition = ? AND offset < ?", place)
                db.executemany(
                    "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
                    ((number, searchable(text)) for number, text in gone),
                )
                count = db.execute("DELETE FROM texts WHERE partition = ? AND offset < ?", place).rowcount
                db.execute("UPDATE text_count SET texts = texts - ?", (count,))

    def __len__(self) -> int:
        with self._index.reading() as db:
            return int(db.execute("SELECT texts FROM text_count").fetchone()[0])

    def __iter__(self) -> Iterator[Text]:
        """In order of arrival, a page at a time."""
        after = 0
        while page := self._select("WHERE number > ? ORDER BY number LIMIT ?", after, PAGE):
            yield from page
            after = page[-1].number

    def get(self, key: str) -> Text | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def latest(self, count: int) -> list[Text]:
        """Oldest first."""
        return self._select("ORDER BY number DESC LIMIT ?", count)[::-1]

    def sample(self, count: int, rng: random.Random) -> list[Text]:
        """Up to `count`, each as likely as any other, in random order."""
        numbers = self._bounds()
        drawn = to_json(rng.sample(numbers, min(count, len(numbers)))).decode()
        texts = self._select("WHERE number IN (SELECT value FROM json_each(?))", drawn)
        rng.shuffle(texts)
        return texts

    def search(self, words: str, limit: int, before: int | None = None) -> list[Text]:
        """Newest first, from just before the text of that number. With no words, every text is a hit."""
        if not words.strip():
            return self._select("WHERE number < ? ORDER BY number DESC LIMIT ?", before or LAST, limit)
        if not (expression := match_expression(words)):
            return []
        hits = "SELECT rowid FROM words WHERE words MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"
        return self._select(
            f"WHERE number IN ({hits}) ORDER BY number DESC", expression, before or LAST, limit
        )

    def _bounds(self) -> range:
        with self._index.reading() as db:
            bounds = "SELECT (SELECT min(number) FROM texts), (SELECT max(number) FROM texts)"
            first, last = db.execute(bounds).fetchone()
        return range(first or 1, (last or 0) + 1)

    def _select(self, clauses: str, *values: object) -> list[Text]:
        with self._index.reading() as db:
            rows = db.execute(f"SELECT number, key, review, text FROM texts {clauses}", values)
            return list(map(Text._make, rows))
