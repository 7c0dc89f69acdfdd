"""Notice that the labels no longer mean what the model has learned.

This is Page's CUSUM on a likelihood ratio: has each prediction the chance of being right that it claimed,
or that of being wrong? A coin-flip query fits both, so only confident predictions move the sum. It reads
nothing but queries and labels, so every reader of a log finds the same drifts.
"""

import math
from collections import Counter

from altext.labels.queries import StandingQuery

SUSPICION = 1.5
ALARM = 9.0
# After a drift, even a confident prediction is right this often.
LEAST_CHANCE = 0.25
# Labelers err too, so no prediction is expected to be confirmed more often than this.
MOST_CHANCE = 0.93
# A model that has seen fewer labels, of all classes or of one, is expected to be wrong.
LABELS_TO_ARM = 30
LABELS_TO_KNOW_A_CLASS = 15
# How the rate of errors among confident predictions is followed, from a first guess worth a few labels.
CONFIDENT = 0.8
FIRST_ERRORS, FIRST_LABELS = 1.0, 5.0
FADE = 0.98


class DriftDetector:
    def __init__(self) -> None:
        self.onsets: list[int] = []
        """For each drift, the number of the query at which it first showed."""
        self._evidence = 0.0
        self._onset = 0
        self._labels: Counter[str] = Counter()
        self._errors, self._confident = FIRST_ERRORS, FIRST_LABELS
        self._at_onset = self._errors, self._confident

    @property
    def suspicious(self) -> bool:
        return self._evidence > SUSPICION

    def observe(self, request: StandingQuery | None, label: str) -> None:
        """A text's first label, with its query if it had one."""
        self._labels[label] += 1
        # A prediction from before the last alarm was made by a model that has been given up already.
        if request is None or request.label is None or request.drifts < len(self.onsets):
            return
        # A pool's reviews come in no order of time, and one young model predicts a whole batch of them.
        if request.reason == "pool":
            return
        labels, right = self._labels.total(), request.label == label
        known = self._labels[label] > min(LABELS_TO_KNOW_A_CLASS, labels / (2 * len(self._labels)))
        if not known:
            return
        if self._evidence == 0:
            # The errors of a drift must not become what is expected.
            self._onset, self._at_onset = request.number, (self._errors, self._confident)
        if request.confidence > CONFIDENT:
            self._errors, self._confident = FADE * self._errors + (not right), FADE * self._confident + 1
        if labels > LABELS_TO_ARM:
            self._weigh(right, request.confidence)

    def _weigh(self, right: bool, confidence: float) -> None:
        errors, confident = self._at_onset
        steady = max(0.5, min(confidence, MOST_CHANCE, 1 - errors / confident))
        drifted = max(1 - steady, LEAST_CHANCE)
        ratio = drifted / steady if right else (1 - drifted) / (1 - steady)
        self._evidence = max(0.0, self._evidence + math.log(ratio))
        if self._evidence > ALARM:
            self.onsets.append(max([self._onset, *self.onsets[-1:]]))
            self._evidence, (self._errors, self._confident) = 0.0, self._at_onset
            self._labels.clear()
