"""A model learns from its own guesses for unlabelled reviews, which makes it too sure of those same reviews.

They are just the ones that an export predicts. So the model keeps what each added to its own scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, Ints
from altext.text.documents import Document


@dataclass(frozen=True)
class Echo:
    keys: Ints
    """The reviews' hashes, in order."""
    scores: Floats
    """(keys, classes)"""

    def of(self, keys: Ints) -> Floats:
        """Zero for a review that the model did not learn from."""
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where((self.keys[rows] == keys)[:, None], self.scores[rows], 0)


def echo_of(*parts: tuple[Sequence[Document], Floats]) -> Echo | None:
    """The sum of several parts, each with a row of scores for each of its reviews."""
    keys = [np.array([each.key for each in documents], np.int64) for documents, _ in parts]
    distinct = np.unique(np.concatenate(keys))
    total = np.zeros((len(distinct), parts[0][1].shape[1]), np.float32)
    for own, (_, scores) in zip(keys, parts, strict=True):
        total[np.searchsorted(distinct, own)] += scores
    return Echo(distinct, total) if len(distinct) else None
