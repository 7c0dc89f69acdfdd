"""How many reviews the next batch takes, and how many of them the transformer reads."""

from dataclasses import dataclass

LARGEST_COMMIT = 4000
LONGEST_BATCH_SECONDS = 1.0
# Each batch weighs this much less than the one after it.
FADE = 0.8


@dataclass
class _Cost:
    """Seconds for one item, over the latest batches. Large batches count for more."""

    seconds: float
    items: float

    @property
    def each(self) -> float:
        return self.seconds / self.items

    def add(self, seconds: float, items: int) -> None:
        if items and seconds > 0:
            self.seconds = FADE * self.seconds + seconds
            self.items = FADE * self.items + items


class BatchSizer:
    """Reads as closely as it can while still clearing the waiting reviews within `patience` seconds.

    A slow stream is read in full. A faster one builds a small queue, at which the share settles where the
    learner just keeps up. A burst is skimmed. With `fixed_share`, only the batch size adapts.
    """

    def __init__(self, fixed_share: float | None, patience: float) -> None:
        self._fixed_share = fixed_share
        self._patience = patience
        # First guesses, which the first batches overrule.
        self._skim = _Cost(seconds=0.01, items=100)
        self._close = _Cost(seconds=0.03, items=1)
        self._commit = _Cost(seconds=0.01, items=1)

    def share(self, waiting: int) -> float:
        if self._fixed_share is not None:
            return self._fixed_share
        spare = self._patience / max(waiting, 1) - self._skim.each
        return min(1.0, max(0.0, spare / self._close.each))

    def batch_limit(self, waiting: int) -> int:
        """Short enough that predictions flow steadily and new labels are soon put to use."""
        each = self._skim.each + self.share(waiting) * self._close.each
        # A distant or busy broker makes each commit slow, and only larger batches make up for that.
        seconds = min(max(self._patience / 2, self._commit.each), LONGEST_BATCH_SECONDS)
        return min(LARGEST_COMMIT, max(8, int(seconds / each)))

    def observe(
        self, reviews: int, seconds: float, close_reads: int, close_seconds: float, commit_seconds: float
    ) -> None:
        """`seconds` is the whole batch's time, the other two included."""
        self._skim.add(seconds - close_seconds - commit_seconds, reviews)
        self._close.add(close_seconds, close_reads)
        self._commit.add(commit_seconds, reviews > 0)
