"""Which reviews the transformer reads."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from altext.arrays import Floats, Ints, Mask, margins
from altext.stream.ranks import RollingRanks
from altext.stream.trust import Trust
from altext.stream.window import Example
from altext.text.close import CloseReader

# A young skim model cannot tell what it does not know, so the first `share` times this many are all read.
EARLY_READS = 800


class CloseReading:
    def __init__(self, reader: CloseReader, trust: Trust, window: int, rng: np.random.Generator) -> None:
        self._reader, self._trust, self._rng = reader, trust, rng
        self._doubts = RollingRanks()
        self._unread: deque[tuple[Example, Ints]] = deque(maxlen=window)

    def choose(self, share: float, seen: int, probabilities: Floats | None, fresh: Mask) -> Mask:
        """The `share` of a batch that the skim reader doubts most; any, while it has no opinion."""
        if share in (0, 1):
            return np.full(len(fresh), bool(share))
        doubts = -self._rng.random(len(fresh)) if probabilities is None else -margins(probabilities)
        doubtful = self._doubts.among_latest(doubts, fresh) < share
        self._doubts.remember(doubts[fresh])
        return doubtful | (seen + np.arange(len(fresh)) < share * EARLY_READS)

    def read(self, tokens: Sequence[Ints]) -> Floats:
        if tokens:
            self._trust.observe_tokens(self._reader.is_fragment(np.concatenate(tokens)))
        return self._reader.read(tokens)

    def cached(self, ids: Ints) -> Floats | None:
        vector = self._reader.cached(ids)
        if vector is not None:
            self._trust.observe_tokens(self._reader.is_fragment(ids))
        return vector

    def read_later(self, example: Example, ids: Ints) -> None:
        self._unread.append((example, ids.astype(np.int32)))

    def read_labelled(self, most: float) -> int:
        """Give waiting examples their vectors, newest first, and say how many. `most` holds on average."""
        count = min(int(most + self._rng.random()), len(self._unread))
        unread = [self._unread.pop() for _ in range(count)]
        for (example, _), vector in zip(unread, self.read([ids for _, ids in unread]), strict=True):
            example.vector = vector
        return count
