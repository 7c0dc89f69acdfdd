"""Notice that the labels no longer mean what the model has learned.

This is Page's CUSUM on a likelihood ratio: has each prediction the chance of being right that it claimed,
or that of being wrong? A coin-flip query fits both, so only confident predictions move the sum. It reads
nothing but queries and labels, so every reader of a log finds the same drifts.
"""

import math
from collections import Counter

from altext.queries import Request

SUSPICION = 1.5
ALARM = 6.0
# After a drift, even a confident prediction is right this often.
LEAST_CHANCE = 0.25
# Labelers err too, so no prediction is expected to be confirmed more often than this.
MOST_CHANCE = 0.93
# A model that has seen fewer labels, of all classes or of one, is expected to be wrong.
LABELS_TO_ARM = 30
LABELS_TO_KNOW_A_CLASS = 15
# How the rate of errors among confident predictions is followed.
CONFIDENT = 0.8
ERROR_MEMORY = 30


class DriftDetector:
    def __init__(self) -> None:
        self.onsets: list[int] = []
        """For each drift, the number of the query at which it first showed."""
        self._evidence = 0.0
        self._onset = 0
        self._labels: Counter[str] = Counter()
        self._confident_errors = 1 - MOST_CHANCE
        self._chance_at_onset = MOST_CHANCE

    @property
    def suspicious(self) -> bool:
        return self._evidence > SUSPICION

    def observe(self, request: Request | None, label: str) -> None:
        """A text's first label, with its query if it had one."""
        self._labels[label] += 1
        if (
            request is None
            or request.label is None
            # The model that made this prediction has been given up already.
            or request.drifts < len(self.onsets)
            or self._labels.total() <= LABELS_TO_ARM
            or self._labels[label] <= LABELS_TO_KNOW_A_CLASS
        ):
            return
        if self._evidence == 0:
            self._onset = request.number
            self._chance_at_onset = min(MOST_CHANCE, 1 - self._confident_errors)
        right = request.label == label
        if request.confidence > CONFIDENT:
            self._confident_errors += ((not right) - self._confident_errors) / ERROR_MEMORY
        steady = max(0.5, min(request.confidence, self._chance_at_onset))
        drifted = max(1 - steady, LEAST_CHANCE)
        ratio = drifted / steady if right else (1 - drifted) / (1 - steady)
        self._evidence = max(0.0, self._evidence + math.log(ratio))
        if self._evidence > ALARM:
            self.onsets.append(max([self._onset, *self.onsets[-1:]]))
            self._evidence = 0.0
            self._labels.clear()
