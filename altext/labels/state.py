"""What the queries and labels on a log add up to.

- An annotation is one annotator's label for a text, or their skip. Their latest on a text stands.
- A retraction or a correction withdraws the earlier annotation, and all is then as if it had never come.
- A label that comes before its query waits for it. One that brings its own text needs no query.
- A text's label is what its votes add up to, by the method that the latest query to name one has named.
- A label or prediction that names a renamed class counts as the new class.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice

from altext.labels.classes import current_name
from altext.labels.queries import Queries, StandingQuery
from altext.labels.tally import Crowd, votes_among
from altext.labels.timeline import Timeline
from altext.messages import BadRecord, Combine, Label, Query
from altext.monitoring.drift import DriftParameters
from altext.monitoring.estimates import Audit, Estimate, estimate_accuracy
from altext.settings import MAX_CLASSES
from altext.text.identity import text_id

# Each annotation of a text costs every reader of the log a pass over that text's others.
MOST_ANNOTATORS = 500


class ProjectState:
    """Reading it changes nothing, so any number of consumers can follow one, by `version` and `revision`."""

    def __init__(
        self,
        classes: Collection[str] = (),
        renamed: Mapping[str, str] | None = None,
        drift: DriftParameters | None = None,
    ) -> None:
        """With `classes`, other labels are refused. `renamed` leads from old names to new, in any steps."""
        self._renamed = {old: current_name(old, renamed or {}, classes) for old in renamed or {}}
        self._fixed_classes = dict.fromkeys(classes)
        self._drift_parameters = drift or DriftParameters()
        self._method: Combine = "dawid-skene"
        self._texts: dict[str, str] = {}
        self._annotations: dict[str, dict[str, str | None]] = {}
        self._order: dict[tuple[str, str], None] = {}
        """The text id and the annotator of each annotation that stands, oldest first."""
        self._votes_by_class: Counter[str] = Counter()
        self._audited: dict[str, None] = {}
        self._timeline = Timeline(self._method, self._drift_parameters)
        self._in_timeline = self._restarts = 0
        self.queries = Queries()
        self.version = 0
        """It rises with every change to the labels."""

    def add_query(self, query: Query, *, logged: bool = True) -> None:
        if query.combine and query.combine != self._method:
            self._method = query.combine
            self._restart_timeline()
        key, earlier = query.id, self.queries.standing.get(query.id)
        if not self.queries.add(self._with_new_names(query) if self._renamed else query, logged=logged):
            return
        self._texts.setdefault(key, query.text)
        self.queries.mark(key, spoken=self.annotations(key))
        if query.reason == "audit":
            self._audited[key] = None
        # Readers meet a query and its answer in either order, and must all come to the same.
        if self.annotations(key) and self.queries.standing[key].prediction != (
            earlier and earlier.prediction
        ):
            self._restart_timeline()

    def add_label(self, message: Label) -> None:
        """Raises BadRecord, and changes nothing, if the label cannot be used."""
        key = text_id(message.text) if message.text else str(message.id)
        if message.id not in (None, key):
            raise BadRecord("the id is not that of the text; give only one of them")
        others = self.annotations(key)
        if len(others) >= MOST_ANNOTATORS and message.annotator not in others and not message.retract:
            raise BadRecord(f"{MOST_ANNOTATORS} annotators have answered about this text, which is the limit")
        label = message.label and self._renamed.get(message.label, message.label)
        self._check_classes([label])
        self._annotate(key, message.text, message.annotator, label, retract=message.retract)

    def add_answers(self, answers: Sequence[tuple[str, str | None]]) -> None:
        """One annotator's (text, label) pairs, where None retracts. All of them, or with a BadRecord none."""
        answers = [(text, label and self._renamed.get(label, label)) for text, label in answers]
        self._check_classes(label for _, label in answers)
        for text, label in answers:
            self._annotate(text_id(text), text, "anonymous", label, retract=label is None)

    @property
    def timeline(self) -> Timeline:
        """It is brought up to date only here, so a log with many corrections is still read in one pass."""
        if self._in_timeline == len(self._order):
            return self._timeline
        new = list(islice(reversed(self._order), len(self._order) - self._in_timeline))
        for key, annotator in reversed(new):
            annotations = self._annotations[key]
            if len(annotations) > 1:
                annotations = dict(islice(annotations.items(), list(annotations).index(annotator) + 1))
            self._timeline.add(key, annotations, self.queries.standing.get(key), has_text=key in self._texts)
        self._in_timeline = len(self._order)
        return self._timeline

    @property
    def revision(self) -> tuple[int, int, int]:
        """While this stays the same, labels have only been added to the end of `labels`."""
        return self._restarts, self.timeline.relabelled, self.drifts

    @property
    def labels(self) -> Mapping[str, str]:
        """The label that stands for each text id, oldest first."""
        return self.timeline.labels

    @property
    def drifts(self) -> int:
        return len(self.timeline.drift.onsets)

    @property
    def pending(self) -> Set[str]:
        return self.queries.pending.keys()

    @property
    def unmatched(self) -> int:
        """How many ids have annotations that still wait for a query."""
        return sum(key not in self._texts for key in self._annotations)

    def knows(self, key: str) -> bool:
        """Whether a query or a label has brought this text."""
        return key in self._texts

    def text(self, key: str) -> str:
        return self._texts.get(key, "")

    def annotations(self, key: str) -> Mapping[str, str | None]:
        """Each annotator's label for a text, or None for a skip, oldest first."""
        return self._annotations.get(key, {})

    def votes(self, key: str) -> dict[str, str]:
        return votes_among(self.annotations(key))

    def crowd(self) -> Crowd:
        return self.timeline.tally.crowd()

    def may_ask(self, key: str) -> bool:
        return key not in self.queries.pending and not (key in self._annotations and key in self._texts)

    def is_new(self, key: str) -> bool:
        """Whether nobody has been asked about a text, or has labelled it unasked."""
        return key not in self.queries.standing and self.may_ask(key)

    def wants_vote_from(self, key: str, annotator: str) -> bool:
        """Whether a text's query is open, and this annotator has neither answered nor skipped it."""
        is_open = key in self.queries.pending or key in self.queries.short_of_votes
        return is_open and annotator not in self.annotations(key)

    def queue_for(self, annotator: str) -> list[StandingQuery]:
        """The queries that this annotator can answer, in the order to serve them."""
        return [each for each in self.queries.by_usefulness() if annotator not in each.spoken]

    def audits(self) -> Iterator[Audit]:
        """Those that have a label, newest first."""
        labels, onsets = self.labels, self.timeline.drift.onsets
        for key in reversed(self._audited):
            query = self.queries.standing.get(key)
            if query and query.reason == "audit" and key in labels:
                # Only a vote against the model gets checked, so counting the outcome would flatter the model.
                was_checked = query.votes_at_first == 1 < query.votes
                label = next(iter(self.votes(key).values())) if was_checked else labels[key]
                yield Audit(
                    query.number, bisect_right(onsets, query.number), query.label == label, query.weight
                )

    def accuracy(self) -> Estimate | None:
        return estimate_accuracy(self.audits(), self.drifts)

    def _check_classes(self, labels: Iterable[str | None]) -> None:
        known = self._fixed_classes or self._votes_by_class
        new = [label for label in dict.fromkeys(labels) if label is not None and label not in known]
        if new and self._fixed_classes:
            raise BadRecord(f"{new[0]!r} is not one of the project's classes: {', '.join(known)}")
        if new and len(known) + len(new) > MAX_CLASSES:
            raise BadRecord(f"{new[-1]!r} would be a new class, and the limit is {MAX_CLASSES}")

    def _annotate(
        self, key: str, text: str | None, annotator: str, label: str | None, *, retract: bool
    ) -> None:
        self.version += 1
        annotations = self._annotations.setdefault(key, {})
        if text is not None and key not in self._texts:
            self._texts[key] = text
            if annotations:
                self._restart_timeline()
        if annotator in annotations:
            del self._order[key, annotator]
            if (withdrawn := annotations.pop(annotator)) is not None:
                self._votes_by_class -= Counter([withdrawn])
            self._restart_timeline()
        if not retract:
            annotations[annotator], self._order[key, annotator] = label, None
            if label is not None:
                self._votes_by_class[label] += 1
        if not annotations:
            del self._annotations[key]
        self.queries.mark(key, spoken=annotations)

    def _restart_timeline(self) -> None:
        self._timeline, self._in_timeline = Timeline(self._method, self._drift_parameters), 0
        self._restarts += 1
        self.version += 1

    def _with_new_names(self, query: Query) -> Query:
        def merged(probabilities: Mapping[str, float]) -> dict[str, float]:
            sums: defaultdict[str, float] = defaultdict(float)
            for name, chance in probabilities.items():
                sums[self._renamed.get(name, name)] += chance
            return dict(sums)

        label = query.label and self._renamed.get(query.label, query.label)
        changes = {"label": label, "probabilities": merged(query.probabilities), "raw": merged(query.raw)}
        return query.model_copy(update=changes)
