"""What the stream looks like, learned from reviews alone: no label is used here."""

from collections import OrderedDict, deque

import numpy as np
from scipy import sparse

from altext.arrays import Mask, unit_rows
from altext.stream import kernels
from altext.stream.features import Features
from altext.stream.topics import LEAST_FREQUENCY, LEAST_SHARE, SAMPLE, Topics
from altext.text.skim import Skimmed

HORIZON = 20_000
"""Statistics of unlabelled reviews fade over about this many."""
FADE = 0.85
# The length of the static vector, beside the grams' length of one.
MEANING_WEIGHT = 0.7


class Corpus:
    def __init__(self, features: int, rng: np.random.Generator) -> None:
        self.distinct = 0
        """How many reviews were counted: repeats and blanks are not."""
        self.mean_grams = 0.0
        self._weight = 0.0
        self._frequency = np.zeros(features, np.float32)
        self._meaning_sum = np.zeros(1, np.float32)
        self._recent: deque[Skimmed] = deque()
        self._recent_size = 0
        self._known: OrderedDict[int, None] = OrderedDict()
        self._topics = Topics(rng)

    def observe(self, batch: Skimmed) -> Mask:
        """Count a batch in, and say which of its reviews are neither blank nor repeats.

        A flood of one text would otherwise drown every statistic.
        """
        fresh: Mask = np.fromiter(map(self._is_new, batch.keys.tolist()), bool, batch.size)
        fresh &= batch.lengths > 0
        if not fresh.any():
            return fresh
        if self._weight > HORIZON:
            self._weight *= FADE
            self._frequency *= FADE
            self._meaning_sum *= FADE
        counted = batch if fresh.all() else batch.select(fresh)
        np.add.at(self._frequency, counted.grams, np.float32(1))
        self._meaning_sum = self._meaning_sum + counted.meanings.sum(axis=0)
        self._weight += counted.size
        self.mean_grams += (len(counted.grams) - self.mean_grams * counted.size) / self._weight
        self.distinct += counted.size
        self._recent.append(counted)
        self._recent_size += counted.size
        while self._recent_size - self._recent[0].size >= SAMPLE:
            self._recent_size -= self._recent.popleft().size
        return fresh

    def _is_new(self, key: int) -> bool:
        if key in self._known:
            self._known.move_to_end(key)
            return False
        self._known[key] = None
        if len(self._known) > HORIZON:
            self._known.popitem(last=False)
        return True

    def latest(self, reviews: int) -> Skimmed:
        """The latest reviews that were counted, newest batch first."""
        batches = []
        for batch in reversed(self._recent):
            batches.append(batch.first(reviews))
            if (reviews := reviews - batch.size) <= 0:
                break
        return Skimmed.join(batches)

    def refresh_topics(self) -> None:
        """This changes the features, so whatever was fitted on topics must be fitted again."""
        if self._topics.due(self.distinct):
            sample = self.latest(SAMPLE)
            common = self._tf_idf(sample, max(LEAST_FREQUENCY, LEAST_SHARE * self._weight))
            self._topics.update(common, self.mean_grams, self.distinct)

    def features(self, batch: Skimmed) -> Features:
        # A gram that only one review holds links it to no other, and would just dilute the rest.
        grams = self._tf_idf(batch, 1.0)
        meanings = unit_rows(batch.meanings - self._meaning_sum / (self._weight + 1)) * MEANING_WEIGHT
        return Features(grams, meanings, self._topics.project(grams))

    def _tf_idf(self, batch: Skimmed, least: float) -> sparse.csr_array:
        parts = kernels.tf_idf(batch.grams, batch.bounds, self._frequency, self._weight, least)
        return sparse.csr_array(parts, (batch.size, len(self._frequency)))
