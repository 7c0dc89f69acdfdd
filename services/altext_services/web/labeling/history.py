"""What the page shows of the log beyond the project's state: who said what, and when."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from altext.messages import Label, Query
from altext.text.identity import text_id
from altext_services.project.index.predictions import TICK_SECONDS


class Word(NamedTuple):
    number: int
    key: str
    annotator: str
    time: float


class History:
    def __init__(self) -> None:
        self.audits: dict[str, None] = {}
        self.requested = 0
        """Answers that the budget has paid for."""
        self.labels_by_tick: Counter[int] = Counter()
        self.times_labelled: Counter[str] = Counter()
        """For each text id. A retraction takes one back."""
        self._words: list[Word] = []
        self._by_annotator: dict[str, list[Word]] = {}
        self._latest: dict[tuple[str, str], Word] = {}

    def note(self, message: Label | Query, time: float) -> None:
        if isinstance(message, Query):
            self.requested += message.cost * (message.reason != "pool")
            if message.reason == "audit":
                self.audits[message.id] = None
            return
        word = Word(len(self._words), message.id or text_id(message.text or ""), message.annotator, time)
        self._words.append(word)
        self._by_annotator.setdefault(word.annotator, []).append(word)
        self._latest[word.key, word.annotator] = word
        if message.retract and self.times_labelled[word.key]:
            self.times_labelled[word.key] -= 1
        if message.label is not None:
            self.times_labelled[word.key] += 1
            self.labels_by_tick[int(time // TICK_SECONDS)] += 1

    def __len__(self) -> int:
        return len(self._words)

    def latest_words(self, annotator: str | None, before: int | None) -> Iterator[Word]:
        """Newest first, without those that their annotator has since replaced."""
        words = self._words if annotator is None else self._by_annotator.get(annotator, [])
        end = len(words) if before is None else bisect_left(words, before, key=lambda word: word.number)
        for word in map(words.__getitem__, reversed(range(end))):
            if self._latest[word.key, word.annotator] is word:
                yield word
