"""The stream's latest reviews, which show a model what the stream is like. No label has a say in them."""

from collections import OrderedDict
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from altext.arrays import Mask
from altext.model.parameters import SampleParameters
from altext.text.documents import Document


class Sample:
    """It holds each text once and no blank, since a flood of one would drown every statistic."""

    def __init__(self, close_read: float, parameters: SampleParameters) -> None:
        self.added = 0
        self._parameters = parameters
        self._first_reads = min(round(close_read * parameters.first_reads), parameters.most_reads)
        self._read_below = int(close_read * parameters.read_share * 2**32)
        self._documents: OrderedDict[int, Document] = OrderedDict()
        self._drawn: OrderedDict[int, Document] = OrderedDict()
        self._characters = 0

    def __len__(self) -> int:
        return len(self._documents)

    @property
    def mean_characters(self) -> float:
        return self._characters / max(len(self._documents), 1)

    @property
    def to_read_count(self) -> int:
        return min(
            max(len(self._drawn), min(self._first_reads, len(self._documents))), self._parameters.most_reads
        )

    def add(self, documents: Sequence[Document]) -> Mask:
        """Say which of them are neither blank nor repeats."""
        return np.fromiter(map(self._add, documents), bool, len(documents))

    def documents(self) -> list[Document]:
        """Oldest first."""
        return list(self._documents.values())

    def latest(self, count: int) -> list[Document]:
        return list(islice(reversed(self._documents.values()), count))

    def to_read(self) -> list[Document]:
        """Those for the close reader: a draw by the texts' hashes, and the first ones while that is small."""
        drawn = list(self._drawn.values())[-self._parameters.most_reads :]
        others = (each for each in self._documents.values() if each.key not in self._drawn)
        return list(chain(islice(others, max(0, self._first_reads - len(drawn))), drawn))

    def will_read(self, document: Document) -> bool:
        """Whether a review that has just been added is among those."""
        return document.key in self._drawn or len(self._documents) <= self._first_reads

    def _add(self, document: Document) -> bool:
        p, key = self._parameters, document.key
        if not document.grams or key in self._documents:
            return False
        self._documents[key] = document
        if key * 0x9E3779B97F4A7C15 >> 32 & 0xFFFFFFFF < self._read_below:
            self._drawn[key] = document
        self._characters += len(document.text)
        self.added += 1
        while len(self._documents) > p.size or self._characters > p.characters:
            self._drop_oldest()
        return True

    def _drop_oldest(self) -> None:
        key, document = self._documents.popitem(last=False)
        self._drawn.pop(key, None)
        self._characters -= len(document.text)
