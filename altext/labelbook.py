"""What the queries and labels on a log add up to.

- The first query about a text stands; later ones change nothing.
- A label that comes before its query waits for it. One that brings its own text needs no query.
- An annotator's latest word on a text stands. A skip is a word with no label; a retraction removes it.
- A text's label is the one that most annotators give, and the latest of those in a tie.
- A query is pending while nobody has a word on it.
"""

from collections import Counter
from collections.abc import Collection

from altext.messages import BadRecord, Label, Query
from altext.settings import MAX_CLASSES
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
        self.asked: set[str] = set()
        self.pending: set[str] = set()
        self.labels: dict[str, str] = {}
        """The label that stands for each text id."""

    def add_query(self, query: Query) -> None:
        if query.id not in self.asked:
            self.asked.add(query.id)
            self._texts.setdefault(query.id, query.text)
            self._settle(query.id)

    def add_label(self, word: Label) -> None:
        """Raises BadRecord, and changes nothing, if the label cannot be used."""
        key = text_id(word.text) if word.text else str(word.id)
        if word.id not in (None, key):
            raise BadRecord("the id is not that of the text; give only one of them")
        if word.label is not None:
            self._admit_class(word.label)
        if word.text:
            self._texts.setdefault(key, word.text)
        words = self._words.setdefault(key, {})
        words.pop(word.annotator, None)
        if not word.retract:
            words[word.annotator] = word.label
        if key in self._texts:
            self._settle(key)

    def take_changes(self) -> list[tuple[str, str | None]]:
        """Each text whose label has changed since the last call, with its label now, in order of change."""
        changes = [(self._texts[key], self.labels.get(key)) for key in self._changed]
        self._changed.clear()
        return changes

    @property
    def unmatched(self) -> int:
        """How many ids have words that still wait for a query."""
        return sum(key not in self._texts for key, words in self._words.items() if words)

    def _admit_class(self, label: str) -> None:
        if label in self._classes:
            return
        if self._classes_are_fixed:
            raise BadRecord(f"{label!r} is not one of the project's classes: {', '.join(self._classes)}")
        if len(self._classes) == MAX_CLASSES:
            raise BadRecord(f"{label!r} would be a new class, and the limit is {MAX_CLASSES}")
        self._classes[label] = None

    def _settle(self, key: str) -> None:
        words = self._words.get(key, {})
        if key in self.asked and not words:
            self.pending.add(key)
        else:
            self.pending.discard(key)
        votes = Counter(label for label in reversed(words.values()) if label is not None)
        standing = max(votes, key=votes.__getitem__, default=None)
        if standing == self.labels.get(key):
            return
        if standing is None:
            del self.labels[key]
        else:
            self.labels[key] = standing
        self._changed.pop(key, None)
        self._changed[key] = None
