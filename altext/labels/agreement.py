"""How often two votes on one text are the same."""

from collections import Counter
from collections.abc import Collection


class Agreement:
    """Running totals over the texts that have several votes. Each vote weighs the same."""

    def __init__(self) -> None:
        self._labels: Counter[str] = Counter()
        # Matching pairs, by the number of votes on their text. Whole numbers can be taken back exactly.
        self._matches: Counter[int] = Counter()

    def count(self, labels: Collection[str], times: int) -> Counter[str]:
        """Add a text's two or more votes, or with -1 take them back. Returns how many each label has."""
        counts = Counter(labels)
        for label, votes in counts.items():
            self._labels[label] += times * votes
            self._matches[len(labels)] += times * votes * (votes - 1)
        return counts

    @property
    def classes(self) -> int:
        return len(self._labels)

    @property
    def share(self) -> float | None:
        votes = self._labels.total()
        return sum(pairs / (size - 1) for size, pairs in self._matches.items()) / votes if votes else None

    @property
    def alpha(self) -> float | None:
        """Krippendorff's: 1 for full agreement, and 0 for that of chance."""
        votes, share = self._labels.total(), self.share
        unlike = votes**2 - sum(count**2 for count in self._labels.values())
        return 1 - (1 - share) * votes * (votes - 1) / unlike if unlike and share is not None else None
