"""What the page shows of the log beyond the project's state: who said what, and when."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from altext.messages import Label, Query
from altext.text.identity import text_id
from altext_services.project.index.predictions import TICK_SECONDS


class Annotation(NamedTuple):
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
        self._annotations: list[Annotation] = []
        self._by_annotator: dict[str, list[Annotation]] = {}
        self._latest: dict[tuple[str, str], Annotation] = {}

    def note(self, message: Label | Query, time: float) -> None:
        if isinstance(message, Query):
            self.requested += message.cost * (message.reason != "pool")
            if message.reason == "audit":
                self.audits[message.id] = None
            return
        annotation = Annotation(
            len(self._annotations), message.id or text_id(message.text or ""), message.annotator, time
        )
        self._annotations.append(annotation)
        self._by_annotator.setdefault(annotation.annotator, []).append(annotation)
        self._latest[annotation.key, annotation.annotator] = annotation
        if message.retract and self.times_labelled[annotation.key]:
            self.times_labelled[annotation.key] -= 1
        if message.label is not None:
            self.times_labelled[annotation.key] += 1
            self.labels_by_tick[int(time // TICK_SECONDS)] += 1

    def __len__(self) -> int:
        return len(self._annotations)

    def latest(self, annotator: str | None, before: int | None) -> Iterator[Annotation]:
        """Newest first, without those that their annotator has since replaced."""
        annotations = self._annotations if annotator is None else self._by_annotator.get(annotator, [])
        end = (
            len(annotations)
            if before is None
            else bisect_left(annotations, before, key=lambda annotation: annotation.number)
        )
        for annotation in map(annotations.__getitem__, reversed(range(end))):
            if self._latest[annotation.key, annotation.annotator] is annotation:
                yield annotation
