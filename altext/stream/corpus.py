"""What the stream looks like, learned from reviews alone: no label is used here."""

from collections import OrderedDict, deque
from itertools import compress, islice

import numpy as np
from scipy import sparse

from altext.arrays import TINY, Mask, unit_rows
from altext.stream.features import Features
from altext.stream.topics import SAMPLE, Topics
from altext.text.skim import Review, Skimmed

HORIZON = 20_000
"""Statistics of unlabelled reviews fade over about this many."""
FADE = 0.85
MEANING_WEIGHT = 0.3**0.5


class Corpus:
    def __init__(self, features: int, rng: np.random.Generator) -> None:
        self.distinct = 0
        """How many reviews were counted: repeats and blanks are not."""
        self._weight = 0.0
        self._frequency = np.zeros(features, np.float32)
        self._meaning_sum = np.zeros(1, np.float32)
        self._recent: deque[Review] = deque(maxlen=SAMPLE)
        self._known: OrderedDict[int, None] = OrderedDict()
        self._topics = Topics(rng)

    def observe(self, batch: Skimmed) -> Mask:
        """Count a batch in, and say which of its reviews are neither blank nor repeats.

        A flood of one text would otherwise drown every statistic.
        """
        fresh = np.fromiter(map(self._is_new, batch.reviews), bool, len(batch))
        if not fresh.any():
            return fresh
        if self._weight > HORIZON:
            self._weight *= FADE
            self._frequency *= FADE
            self._meaning_sum *= FADE
        counted = batch if fresh.all() else Skimmed.of(compress(batch.reviews, fresh))
        np.add.at(self._frequency, counted.grams, np.float32(1))
        self._meaning_sum = self._meaning_sum + counted.meanings.sum(axis=0)
        self._weight += len(counted)
        self.distinct += len(counted)
        self._recent.extend(counted.reviews)
        return fresh

    def _is_new(self, review: Review) -> bool:
        key = review.key
        if key in self._known:
            self._known.move_to_end(key)
            return False
        self._known[key] = None
        if len(self._known) > HORIZON:
            self._known.popitem(last=False)
        return len(review.grams) > 0

    def latest(self, reviews: int) -> Skimmed:
        return Skimmed.of(islice(reversed(self._recent), reviews))

    def refresh_topics(self) -> None:
        """This changes the features, so whatever was fitted on topics must be fitted again."""
        if self._topics.due(self.distinct):
            self._topics.update(self._tf_idf(self.latest(SAMPLE)), self._frequency, self.distinct)

    def features(self, batch: Skimmed) -> Features:
        grams = self._tf_idf(batch)
        meanings = unit_rows(batch.meanings - self._meaning_sum / (self._weight + 1)) * MEANING_WEIGHT
        return Features(grams, meanings, self._topics.project(grams))

    def _tf_idf(self, batch: Skimmed) -> sparse.csr_array:
        frequency = self._frequency.take(batch.grams)
        # A gram that only one review holds links it to no other, and would just dilute the rest.
        values = np.log((self._weight + 1) / (frequency + 1)) * (frequency > 1)
        values /= np.repeat(np.sqrt(batch.sum_by_review(values * values)) + TINY, batch.lengths)
        return sparse.csr_array((values, batch.grams, batch.bounds), (len(batch), len(self._frequency)))
