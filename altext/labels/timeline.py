"""What follows from the annotations that stand, taken in the order in which they were given.

A timeline only grows. When an annotation is withdrawn, `ProjectState` makes a new timeline without it, so
nothing here can keep a trace of it.
"""

from bisect import bisect_right

from altext.labels.presence import Presence
from altext.labels.queries import StandingQuery
from altext.labels.tally import Tally
from altext.messages import Combine
from altext.monitoring.drift import ConceptDrift, DriftParameters


class Timeline:
    def __init__(self, method: Combine, parameters: DriftParameters) -> None:
        self.tally = Tally(method)
        self.presence = Presence()
        self.drift = ConceptDrift(parameters)
        self.labels: dict[str, str] = {}
        """By text id, in the order of each text's first vote."""
        self.relabelled = 0
        """How often further votes have changed a label."""
        self.classes: dict[str, None] = {}
        """Those that votes name, in order of their first use."""
        self.last_change = 0
        """The date of the latest drift or new class."""
        # A date is counted in queries: the one clock that all readers of a log share.
        self._dates: dict[str, int] = {}
        self._latest_date = 0
        self._alarms_before: dict[str, int] = {}

    def add(
        self, key: str, annotations: dict[str, str | None], query: StandingQuery | None, *, has_text: bool
    ) -> None:
        """`annotations` are the text's so far, and the last of them is new."""
        annotator, label = next(reversed(annotations.items()))
        if query:
            self.presence.observe(annotator, further=len(annotations) > 1)
        if label is None:
            return
        changes = self.changes
        self.classes[label] = None
        if has_text and key not in self.labels:
            self._add_first_vote(key, label, query)
        for text, combined in self.tally.add(key, annotations).items():
            if self.labels.get(text, combined) != combined:
                self.labels[text] = combined
                self.relabelled += 1
        if self.changes > changes:
            self.last_change = self._latest_date

    @property
    def changes(self) -> int:
        """It rises with each drift and each new class."""
        return len(self.drift.onsets) + len(self.classes)

    def concept(self, key: str) -> int:
        """How many drifts had begun when a text got its label."""
        return bisect_right(self.drift.onsets, self._dates[key])

    def came_after_alarm(self, key: str) -> bool:
        """Whether the drift that began a label's concept had been noticed when the label came."""
        return self._alarms_before[key] >= self.concept(key)

    def _add_first_vote(self, key: str, label: str, query: StandingQuery | None) -> None:
        """An answer is as old as its query. A label that nobody asked for is new."""
        self.labels[key] = label
        self._dates[key] = query.number if query else self._latest_date
        self._latest_date = max(self._latest_date, self._dates[key])
        self._alarms_before[key] = len(self.drift.onsets)
        # A pool's reviews come in no order of time, and one young model predicts a whole batch of them.
        self.drift.observe(label, query if query and query.reason != "pool" else None)
