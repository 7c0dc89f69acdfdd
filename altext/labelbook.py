"""What the queries and labels on a log add up to.

- A label that comes before its query waits for it. One that brings its own text needs no query.
- An annotator's latest word on a text stands. A skip is a word with no label; a retraction removes it.
- A text's label is the one that most annotators give, and the latest of those in a tie.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set

from altext.messages import BadRecord, Label, Query
from altext.queries import Queries
from altext.settings import MAX_CLASSES
from altext.stream.audit import AUDITS, Estimate, estimate_accuracy
from altext.stream.drift import DriftDetector
from altext.text.identity import text_id


class LabelBook:
    def __init__(self, classes: Collection[str] = ()) -> None:
        """With `classes`, other labels are refused."""
        self._classes = dict.fromkeys(classes)
        self._classes_are_fixed = bool(classes)
        self._texts: dict[str, str] = {}
        # For each text, each annotator's label (None for a skip), oldest first.
        self._words: dict[str, dict[str, str | None]] = {}
        self._changed: dict[str, None] = {}
        # When each label was given, counted in queries: the one clock that all readers of a log share.
        self._dates: dict[str, int] = {}
        self._latest_date = 0
        self._alarms_before: dict[str, int] = {}
        self._audits: dict[str, None] = {}
        self._classes_in_use: set[str] = set()
        self.queries = Queries()
        self.drift = DriftDetector()
        self.labels: dict[str, str] = {}
        """The label that stands for each text id."""
        self.last_upheaval = 0
        """The date of the latest drift or new class."""

    def add_query(self, query: Query, *, logged: bool = True) -> None:
        if self.queries.add(query, logged=logged):
            self._texts.setdefault(query.id, query.text)
            self._settle(query.id)
            if query.reason == "audit":
                self._audits[query.id] = None

    def add_label(self, word: Label) -> None:
        """Raises BadRecord, and changes nothing, if the label cannot be used."""
        key = text_id(word.text) if word.text else str(word.id)
        if word.id not in (None, key):
            raise BadRecord("the id is not that of the text; give only one of them")
        if word.label is not None:
            self._admit_classes([word.label])
        if word.text:
            self._texts.setdefault(key, word.text)
        self._note(key, word.annotator, word.label, retract=word.retract)

    def add_answers(self, answers: Sequence[tuple[str, str | None]]) -> None:
        """One annotator's (text, label) pairs, where None retracts. All of them, or with a BadRecord none."""
        self._admit_classes(label for _, label in answers if label is not None)
        for text, label in answers:
            key = text_id(text)
            self._texts.setdefault(key, text)
            self._note(key, "anonymous", label, retract=label is None)

    @property
    def pending(self) -> Set[str]:
        return self.queries.pending.keys()

    def may_ask(self, key: str) -> bool:
        return key not in self.queries.pending and not (self._words.get(key) and key in self._texts)

    def take_changes(self) -> list[tuple[str, str | None]]:
        """Each text whose label has changed since the last call, with its label now, in order of change."""
        changes = [(self._texts[key], self.labels.get(key)) for key in self._changed]
        self._changed.clear()
        return changes

    def era(self, key: str) -> int:
        """How many drifts had begun when a text got its label."""
        return bisect_right(self.drift.onsets, self._dates[key])

    def came_after_alarm(self, key: str) -> bool:
        """Whether the drift that began a label's era had been noticed when the label came."""
        return self._alarms_before[key] >= self.era(key)

    @property
    def drifts(self) -> int:
        return len(self.drift.onsets)

    @property
    def upheavals(self) -> int:
        """It rises with each drift and each new class."""
        return self.drifts + len(self._classes_in_use)

    @property
    def unmatched(self) -> int:
        """How many ids have words that still wait for a query."""
        return sum(key not in self._texts for key, words in self._words.items() if words)

    def accuracy(self) -> Estimate | None:
        """From the latest audits that have a label, back to the start of the last drift at most."""
        audits: list[tuple[bool, float]] = []
        for key in reversed(self._audits):
            request = self.queries.standing.get(key)
            if request and request.reason == "audit" and key in self.labels:
                if len(audits) == AUDITS or bisect_right(self.drift.onsets, request.number) < self.drifts:
                    break
                audits.append((request.label == self.labels[key], request.weight))
        return estimate_accuracy(audits)

    def _admit_classes(self, labels: Iterable[str]) -> None:
        new = [label for label in dict.fromkeys(labels) if label not in self._classes]
        if new and self._classes_are_fixed:
            raise BadRecord(f"{new[0]!r} is not one of the project's classes: {', '.join(self._classes)}")
        if new and len(self._classes) + len(new) > MAX_CLASSES:
            raise BadRecord(f"{new[-1]!r} would be a new class, and the limit is {MAX_CLASSES}")
        self._classes |= dict.fromkeys(new)

    def _note(self, key: str, annotator: str, label: str | None, *, retract: bool) -> None:
        words = self._words.setdefault(key, {})
        words.pop(annotator, None)
        if not retract:
            words[annotator] = label
        if key in self._texts:
            self._settle(key)

    def _settle(self, key: str) -> None:
        words = self._words.get(key, {})
        self.queries.mark(key, answered=bool(words))
        votes = Counter(label for label in reversed(words.values()) if label is not None)
        standing = max(votes, key=votes.__getitem__, default=None)
        if standing == self.labels.get(key):
            return
        if standing is None:
            del self.labels[key]
        else:
            self.labels[key] = standing
            self._date(key, standing)
        self._changed.pop(key, None)
        self._changed[key] = None

    def _date(self, key: str, label: str) -> None:
        """A first answer is as old as its query. A correction, or a label nobody asked for, is new."""
        first, upheavals = key not in self._dates, self.upheavals
        request = self.queries.standing.get(key) if first else None
        self._dates[key] = request.number if request else self._latest_date
        self._latest_date = max(self._latest_date, self._dates[key])
        self._alarms_before[key] = self.drifts
        self._classes_in_use.add(label)
        if first:
            self.drift.observe(request, label)
        if self.upheavals > upheavals:
            self.last_upheaval = self._latest_date
