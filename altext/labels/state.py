"""What the queries and labels on a log add up to.

- A label that comes before its query waits for it. One that brings its own text needs no query.
- An annotator's latest word on a text stands. A skip is a word with no label; a retraction removes it.
- A text's label is what its votes add up to, by the method that the latest query to name one has named.
- A label or prediction that names a renamed class counts as the new class.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set

from altext.labels.presence import Presence
from altext.labels.queries import Queries, StandingQuery
from altext.labels.tally import Crowd, Tally
from altext.messages import BadRecord, Label, Query
from altext.monitoring.drift import DriftDetector
from altext.monitoring.estimates import AUDITS, Estimate, estimate_accuracy
from altext.settings import MAX_CLASSES
from altext.text.identity import text_id

# Each word on a text costs every reader of the log a pass over that text's other words.
MOST_WORDS = 500


class ProjectState:
    def __init__(self, classes: Collection[str] = (), renamed: Mapping[str, str] | None = None) -> None:
        """With `classes`, other labels are refused. `renamed` leads from old names to new, in any steps."""
        self._renamed = _final_names(renamed or {}, classes)
        self._classes = dict.fromkeys(classes)
        self._classes_are_fixed = bool(classes)
        self._texts: dict[str, str] = {}
        self._tally = Tally()
        self._words = self._tally.words
        self._changed: dict[str, None] = {}
        # When each label was given, counted in queries: the one clock that all readers of a log share.
        self._dates: dict[str, int] = {}
        self._latest_date = 0
        self._alarms_before: dict[str, int] = {}
        self._audits: dict[str, None] = {}
        self._classes_in_use: set[str] = set()
        self.queries = Queries()
        self.presence = Presence()
        self.drift = DriftDetector()
        self.labels: dict[str, str] = {}
        """The label that stands for each text id."""
        self.words_taken = 0
        self.last_change = 0
        """The date of the latest drift or new class."""

    def add_query(self, query: Query, *, logged: bool = True) -> None:
        if query.combine and query.combine != self._tally.method:
            self._tally.method = query.combine
            self._recombine(self._tally.contested)
        if self.queries.add(self._with_new_names(query) if self._renamed else query, logged=logged):
            self._texts.setdefault(query.id, query.text)
            self._settle(query.id)
            if query.reason == "audit":
                self._audits[query.id] = None

    def add_label(self, word: Label) -> None:
        """Raises BadRecord, and changes nothing, if the label cannot be used."""
        key = text_id(word.text) if word.text else str(word.id)
        if word.id not in (None, key):
            raise BadRecord("the id is not that of the text; give only one of them")
        words = self.words(key)
        if len(words) >= MOST_WORDS and word.annotator not in words and not word.retract:
            raise BadRecord(f"{MOST_WORDS} annotators have answered about this text, which is the limit")
        label = word.label and self._renamed.get(word.label, word.label)
        if label is not None:
            self._admit_classes([label])
        if word.text:
            self._texts.setdefault(key, word.text)
        if (word.id or key in self.queries.standing) and not word.retract and word.annotator not in words:
            self.presence.observe(word.annotator, further=bool(words))
        self._note(key, word.annotator, label, retract=word.retract)

    def add_answers(self, answers: Sequence[tuple[str, str | None]]) -> None:
        """One annotator's (text, label) pairs, where None retracts. All of them, or with a BadRecord none."""
        answers = [(text, label and self._renamed.get(label, label)) for text, label in answers]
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

    def wants_vote_from(self, key: str, annotator: str) -> bool:
        """Whether a text's query is open, and this annotator has neither answered nor skipped it."""
        is_open = key in self.queries.pending or key in self.queries.short_of_votes
        return is_open and annotator not in self.words(key)

    def queue_for(self, annotator: str) -> list[StandingQuery]:
        """The queries that this annotator can answer, in the order to serve them."""
        return [each for each in self.queries.by_usefulness() if annotator not in each.spoken]

    def text(self, key: str) -> str:
        """Empty if the text has had neither a query nor a label that brought it."""
        return self._texts.get(key, "")

    def words(self, key: str) -> Mapping[str, str | None]:
        """Each annotator's label for a text, or None for a skip, oldest first."""
        return self._words.get(key, {})

    def votes(self, key: str) -> dict[str, str]:
        """Each annotator's label for a text, oldest first."""
        return self._tally.votes(key)

    def accuracy_of(self, annotator: str) -> float:
        """The estimate, or a first guess if there is none."""
        return self._tally.accuracy(annotator)

    def compared(self, annotator: str) -> int:
        """How many of an annotator's texts somebody else has labelled too."""
        return self._tally.compared[annotator]

    def crowd(self) -> Crowd:
        return self._tally.crowd()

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
    def changes(self) -> int:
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
                label = self.labels[key]
                # Only a vote against the model gets checked, so counting the outcome would flatter the model.
                if request.votes_at_first == 1 < request.votes:
                    label = next(iter(self.votes(key).values()))
                audits.append((request.label == label, request.weight))
        return estimate_accuracy(audits)

    def _admit_classes(self, labels: Iterable[str]) -> None:
        new = [label for label in dict.fromkeys(labels) if label not in self._classes]
        if new and self._classes_are_fixed:
            raise BadRecord(f"{new[0]!r} is not one of the project's classes: {', '.join(self._classes)}")
        if new and len(self._classes) + len(new) > MAX_CLASSES:
            raise BadRecord(f"{new[-1]!r} would be a new class, and the limit is {MAX_CLASSES}")
        self._classes |= dict.fromkeys(new)

    def _note(self, key: str, annotator: str, label: str | None, *, retract: bool) -> None:
        self.words_taken += 1
        others = self._tally.note(key, annotator, label, retract=retract)
        if key in self._texts:
            self._settle(key)
        self._recombine(others)

    def _settle(self, key: str) -> None:
        self.queries.mark(key, spoken=self.words(key))
        if self._update(key) and key in self.labels:
            self._date(key, self.labels[key])

    def _recombine(self, keys: Iterable[str]) -> None:
        """Votes that are weighed anew are no newer for that, so their labels keep their dates."""
        for key in keys:
            if key in self.labels:
                self._update(key)

    def _update(self, key: str) -> bool:
        """Say whether the label has changed."""
        standing = self._tally.label(key)
        if standing == self.labels.get(key):
            return False
        if standing is None:
            del self.labels[key]
        else:
            self.labels[key] = standing
        self._changed.pop(key, None)
        self._changed[key] = None
        return True

    def _with_new_names(self, query: Query) -> Query:
        probabilities: defaultdict[str, float] = defaultdict(float)
        for name, chance in query.probabilities.items():
            probabilities[self._renamed.get(name, name)] += chance
        label = query.label and self._renamed.get(query.label, query.label)
        return query.model_copy(update={"label": label, "probabilities": dict(probabilities)})

    def _date(self, key: str, label: str) -> None:
        """A first answer is as old as its query. A correction, or a label nobody asked for, is new."""
        first, changes = key not in self._dates, self.changes
        request = self.queries.standing.get(key) if first else None
        self._dates[key] = request.number if request else self._latest_date
        self._latest_date = max(self._latest_date, self._dates[key])
        self._alarms_before[key] = self.drifts
        self._classes_in_use.add(label)
        if first:
            self.drift.observe(request, label)
        if self.changes > changes:
            self.last_change = self._latest_date


def _final_names(renamed: Mapping[str, str], classes: Collection[str]) -> dict[str, str]:
    """A name that is one of the `classes` is final, so a class may be given its old name back."""
    final = {}
    for old in renamed:
        name, passed = old, set()
        while name in renamed and name not in classes and name not in passed:
            passed.add(name)
            name = renamed[name]
        final[old] = name
    return final
