"""Score predictions against a file's own labels, which the learner never sees."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, SerializerFunctionWrapHandler, model_serializer


class Report(BaseModel):
    """How a replay went. The scores are null if no review had a label of its own."""

    reviews: int
    labels: int
    votes: int
    """The answers behind the labels. It is shown only where some text has several."""
    accuracy: float | None
    final_accuracy: float | None
    macro_f1: float | None
    close_read: float
    reviews_per_cpu_second: float

    @model_serializer(mode="wrap")
    def _without_needless_votes(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        figures: dict[str, Any] = serialize(self)
        if self.votes <= self.labels:
            figures.pop("votes", None)
        return figures


class Scoreboard:
    """Reviews in stream order. One with no prediction is wrong; one with no truth is left out."""

    def __init__(self) -> None:
        self._right = bytearray()
        self._outcomes: Counter[tuple[str, str | None]] = Counter()

    def add(self, truths: Iterable[str | None], predicted: Iterable[str | None]) -> None:
        pairs = [(truth, guess) for truth, guess in zip(truths, predicted, strict=True) if truth is not None]
        self._right.extend(truth == guess for truth, guess in pairs)
        self._outcomes.update(pairs)

    @property
    def scored(self) -> int:
        return len(self._right)

    @property
    def accuracy(self) -> float | None:
        return self._accuracy_of_last(self.scored)

    @property
    def final_accuracy(self) -> float | None:
        """Over the last fifth."""
        return self._accuracy_of_last(-(-self.scored // 5))

    @property
    def macro_f1(self) -> float | None:
        mentions: Counter[str] = Counter()
        for (truth, guess), count in self._outcomes.items():
            mentions[truth] += count
            if guess is not None:
                mentions[guess] += count
        scores = [2 * self._outcomes[name, name] / count for name, count in mentions.items()]
        return sum(scores) / len(scores) if scores else None

    def _accuracy_of_last(self, reviews: int) -> float | None:
        return self._right.count(1, self.scored - reviews) / reviews if reviews else None
