"""Counting votes, with every annotator taken at the same worth."""

from collections import Counter
from collections.abc import Mapping

# Until the votes say otherwise, an annotator is taken to be right this often. The guess is worth a few votes.
FIRST_ACCURACY, FIRST_VOTES = 0.8, 3.0


def leaders(votes: Mapping[str, str]) -> list[str]:
    """The labels with the most votes, the latest first. `votes` has a label by annotator, oldest first."""
    counts = Counter(reversed(list(votes.values())))
    most = max(counts.values(), default=0)
    return [label for label, count in counts.items() if count == most]
