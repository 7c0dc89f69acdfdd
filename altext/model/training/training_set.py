"""What a model is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from altext.arrays import Floats, Ints, Mask
from altext.text.documents import Document


@dataclass(frozen=True)
class TrainingSet:
    classes: tuple[str, ...]
    names: Sequence[Document]
    """Each class's name or description, if the project has declared its classes."""
    ids: Sequence[str]
    examples: Sequence[Document]
    labels: Ints
    """The labelled texts, oldest first: their ids, themselves, and the numbers of their classes."""
    in_window: Mask
    is_read: Mask
    """Which of them the Parzen classifier keeps, and which the close reader learns from."""
    predicted: Mapping[int, Mapping[str, float]]
    """By row, for the latest of them that were asked about: the `raw` probabilities of their queries."""
    sample: Sequence[Document]
    """Reviews that stand for the stream, whether they have a label or not. Oldest first."""
    read_sample: Sequence[Document]
    """Those that the close reader reads. They are chosen at random, never by doubt."""
    close_read: float

    @cached_property
    def targets(self) -> Floats:
        """(examples, classes), one-hot."""
        return np.eye(len(self.classes), dtype=np.float32)[self.labels]

    @cached_property
    def votes(self) -> Floats:
        """The window's targets."""
        return self.targets[self.in_window]

    def chosen(self, wanted: Mask) -> list[Document]:
        return [self.examples[row] for row in np.flatnonzero(wanted).tolist()]

    def unlabelled(self, documents: Sequence[Document]) -> list[Document]:
        """A review with a label must not also count as a guess, or it would vouch for itself."""
        return [each for each in documents if each.key not in self._labelled]

    def typical(self, fewest: int) -> Sequence[Document]:
        """What stands for the stream. Until it has `fewest` reviews, labelled texts do, in a mixed order."""
        if len(self.sample) >= fewest:
            return self.sample
        return sorted([*self.examples, *self.unlabelled(self.sample)], key=lambda each: each.key % 8191)

    def extends(self, earlier: "TrainingSet") -> bool:
        """Whether it has the same classes, and every label of the earlier one."""
        own, theirs = (set(zip(each.ids, each.labels.tolist(), strict=True)) for each in (self, earlier))
        return self.classes == earlier.classes and own >= theirs

    def unread(self) -> list[Document]:
        """What the close reader has still to read for a fit, the most needed last."""
        wanted = dict.fromkeys([*self.read_sample, *self.chosen(self.is_read)])
        return [each for each in wanted if each.vector is None]

    def without_unread(self) -> "TrainingSet":
        """For those who cannot wait. While most of the window is unread, the skim reader knows better."""
        is_read = self.is_read & np.array([each.vector is not None for each in self.examples], bool)
        if is_read[self.in_window].sum() < self.in_window.sum() / 2:
            return replace(self, is_read=np.zeros_like(is_read), read_sample=[])
        return replace(
            self, is_read=is_read, read_sample=[each for each in self.read_sample if each.vector is not None]
        )

    @cached_property
    def _labelled(self) -> set[int]:
        return {each.key for each in self.examples}
