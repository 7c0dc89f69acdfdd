"""What the stream looks like, learned from reviews alone: no label is used here."""

from collections import OrderedDict, deque

import numpy as np

from altext.arrays import Mask
from altext.stream.subject import Subject
from altext.stream.topics import LEAST_FREQUENCY, LEAST_SHARE, SAMPLE, Topics
from altext.stream.vocabulary import Vocabulary
from altext.text.skim import Skimmed

HORIZON = 20_000
"""Statistics of unlabelled reviews fade over about this many."""
FADE = 0.85


class Corpus:
    def __init__(self, features: int, rng: np.random.Generator) -> None:
        self.distinct = 0
        """How many reviews were counted: repeats and blanks are not."""
        self.mean_grams = 0.0
        self.vocabulary = Vocabulary(np.zeros(features, np.float32), np.zeros(1, np.float32))
        self.recent: deque[Skimmed] = deque()
        self._recent_size = 0
        self._known: OrderedDict[int, None] = OrderedDict()
        self._subject = Subject()
        self._topics = Topics(rng)

    def observe(self, batch: Skimmed) -> tuple[Mask, bool]:
        """Count a batch in. Say which reviews are neither blank nor repeats, and if the subject is new.

        A flood of one text would otherwise drown every statistic.
        """
        fresh: Mask = np.fromiter(map(self._is_new, batch.keys.tolist()), bool, batch.size)
        fresh &= batch.lengths > 0
        if not fresh.any():
            return fresh, False
        vocabulary = self.vocabulary
        if vocabulary.reviews > HORIZON:
            vocabulary.fade(FADE)
        counted = batch if fresh.all() else batch.select(fresh)
        vocabulary.count(counted)
        if new_subject := self._subject.observe(counted.meanings):
            vocabulary.meaning_sum = self._subject.centre * vocabulary.reviews
        self.mean_grams += (len(counted.grams) - self.mean_grams * counted.size) / vocabulary.reviews
        self.distinct += counted.size
        self.recent.append(counted)
        self._recent_size += counted.size
        while self._recent_size - self.recent[0].size >= SAMPLE:
            self._recent_size -= self.recent.popleft().size
        return fresh, new_subject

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
        for batch in reversed(self.recent):
            batches.append(batch.first(reviews))
            if (reviews := reviews - batch.size) <= 0:
                break
        return Skimmed.join(batches)

    def refresh_topics(self) -> None:
        """This changes the features, so whatever was fitted on topics must be fitted again."""
        if self._topics.due(self.distinct):
            vocabulary = self.vocabulary
            least = max(LEAST_FREQUENCY, LEAST_SHARE * vocabulary.reviews)
            common = vocabulary.tf_idf(self.latest(SAMPLE), least)
            vocabulary.themes = self._topics.update(common, self.mean_grams, self.distinct)
