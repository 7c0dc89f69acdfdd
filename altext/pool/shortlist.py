"""The best few of any number of reviews, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from altext.arrays import Floats
from altext.pool.duplicates import WIDTH, sketches, without_near_duplicates
from altext.text.documents import LARGEST_BATCH
from altext.text.identity import text_id
from altext.text.tokens import clean

CHARACTERS_AT_ONCE = 2_000_000


class Candidate(Protocol):
    @property
    def review(self) -> str:
        """The review's id."""

    @property
    def text(self) -> str: ...


class Offer(NamedTuple):
    review: str
    text: str


class Shortlisted(NamedTuple):
    score: float
    key: str
    review: str
    text: str


class Shortlist:
    """Each text once, and none that is blank or not `wanted`.

    With `distinct`, near-duplicates go as they come, so that a flood of them cannot crowd the rest out.
    """

    def __init__(self, size: int, wanted: Callable[[str], bool], *, distinct: bool = False) -> None:
        self._size, self._wanted, self._distinct = size, wanted, distinct
        self._entries: list[Shortlisted] = []
        self._keys: set[str] = set()
        # For the first entries, which were kept at the last cut.
        self._sketches: Floats = np.zeros((0, WIDTH), np.float32)
        self._lowest = -np.inf

    def offer(self, reviews: Sequence[Candidate], scores: Floats) -> None:
        for row in np.flatnonzero(scores > self._lowest).tolist():
            text = reviews[row].text
            if (key := text_id(text)) not in self._keys and self._wanted(key) and clean(text).strip():
                self._keys.add(key)
                self._entries.append(Shortlisted(float(scores[row]), key, reviews[row].review, text))
        if len(self._entries) >= 1.5 * self._size:
            self._cut()

    def entries(self) -> list[Shortlisted]:
        """Best first."""
        self._cut()
        return self._entries

    def _cut(self) -> None:
        entries, settled = self._entries, len(self._sketches)
        order = np.argsort([-entry.score for entry in entries], kind="stable")
        if self._distinct and len(entries) > settled:
            new = (sketches([entry.text for entry in part]) for part in in_parts(entries[settled:]))
            rows = np.vstack([self._sketches, *new])
            order = order[without_near_duplicates(rows[order], order < settled)]
            self._sketches = rows[order[: self._size]]
        self._entries = [entries[row] for row in order[: self._size].tolist()]
        self._keys = {entry.key for entry in self._entries}
        if len(self._entries) == self._size:
            self._lowest = self._entries[-1].score


def in_parts(reviews: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    """As many at a time as are quick to skim, and fewer where they are long."""
    part: list[Candidate] = []
    characters = 0
    for review in reviews:
        part.append(review)
        characters += len(review.text)
        if len(part) == LARGEST_BATCH or characters > CHARACTERS_AT_ONCE:
            yield part
            part, characters = [], 0
    if part:
        yield part
