"""The labels that were paid for: the newest form the window, and the others its archive."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats
from altext.text.skim import Skimmed

# Beyond this, the oldest labels stay in the log but leave the model, so that memory is bounded.
MOST_LABELS = 20_000
# However old they are, this many of each class's latest labels stay, as far as half the window holds them.
KEPT_OF_EACH_CLASS = 20


@dataclass(eq=False, slots=True)
class Example:
    review: Skimmed
    label: int
    vector: Floats | None
    """The close reader's, once it has read the review."""
    archived: bool = False


def skimmed(examples: Sequence[Example]) -> Skimmed:
    return Skimmed.join(example.review for example in examples)


def one_hot(examples: Sequence[Example], classes: int) -> Floats:
    return np.eye(classes, dtype=np.float32)[[example.label for example in examples]]


class Window:
    def __init__(self, size: int) -> None:
        self.size = size
        self.counts: Counter[int] = Counter()
        """How many labels each class has."""
        self._examples: dict[str, Example] = {}

    def __len__(self) -> int:
        return len(self._examples)

    def put(self, text_id: str, example: Example) -> None:
        """A text has one label: a correction replaces it and counts as the newest."""
        self.remove(text_id)
        self._examples[text_id] = example
        self.counts[example.label] += 1
        if len(self) > MOST_LABELS:
            examples, counts = self._examples.items(), self.counts
            self.remove(next(key for key, each in examples if counts[each.label] > KEPT_OF_EACH_CLASS))

    def remove(self, text_id: str) -> Example | None:
        if example := self._examples.pop(text_id, None):
            self.counts -= Counter([example.label])
        return example

    def take(self, wanted: Callable[[str], bool]) -> dict[str, Example]:
        """Remove the examples whose text ids are wanted, and return them, oldest first."""
        taken = {key: example for key, example in self._examples.items() if wanted(key)}
        for key in taken:
            self.remove(key)
        return taken

    def text_ids(self) -> dict[Example, str]:
        return {example: key for key, example in self._examples.items()}

    def review_keys(self) -> set[int]:
        return {int(example.review.keys[0]) for example in self._examples.values()}

    def split(self) -> tuple[list[Example], list[Example]]:
        """The archive and the window, each oldest first."""
        examples = list(self._examples.values())
        if len(examples) <= self.size:
            return [], examples
        quota = max(1, min(KEPT_OF_EACH_CLASS, self.size // (2 * len(self.counts))))
        owed = {label: min(count, quota) for label, count in self.counts.items()}
        free = self.size - sum(owed.values())
        older, window = [], []
        for example in reversed(examples):
            if owed[example.label]:
                owed[example.label] -= 1
            elif (free := free - 1) < 0:
                older.append(example)
                continue
            window.append(example)
        return older[::-1], window[::-1]
