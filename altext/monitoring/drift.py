"""Concept drift: the labels no longer mean what the model has learned.

This is Page's CUSUM (1954) on a likelihood ratio: has each prediction the chance of being right that it
claimed, or that of being wrong? A coin-flip query fits both, so only confident predictions move the sum. It
reads nothing but queries and labels, so every reader of a log finds the same drifts.
"""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class DriftParameters:
    suspicion: float = 1.5
    """The log-likelihood ratio from which extra audits look into it."""
    alarm: float = 9.0
    """The one at which it is a drift."""
    least_chance: float = 0.25
    """After a drift, even a confident prediction is right this often."""
    most_chance: float = 0.93
    """Labelers err too, so no prediction is expected to be confirmed more often than this."""
    labels_to_arm: int = 30
    labels_to_know_a_class: int = 15
    """A model that has seen fewer labels than these, in all or of one class, is expected to be wrong."""
    confident: float = 0.8
    """The usual rate of errors is followed among predictions above this confidence."""
    first_errors: tuple[float, float] = (1.0, 5.0)
    """That rate's first guess: so many errors in so many labels."""
    fade: float = 0.98
    """What is left of that rate's weight after each label."""


class Claimed(Protocol):
    """What a query says of the prediction for its review."""

    number: int
    label: str | None
    confidence: float
    drifts: int


class ConceptDrift:
    def __init__(self, parameters: DriftParameters) -> None:
        self.onsets: list[int] = []
        """For each drift, the number of the query at which it first showed."""
        self._parameters = parameters
        self._evidence = 0.0
        self._onset = self._labels = 0
        self._by_class: Counter[str] = Counter()
        self._errors = self._errors_at_onset = parameters.first_errors

    @property
    def suspicious(self) -> bool:
        return self._evidence > self._parameters.suspicion

    def observe(self, label: str, query: Claimed | None) -> None:
        """A text's first label, with its query if it had one."""
        p = self._parameters
        self._by_class[label] += 1
        self._labels += 1
        # A model from before the last alarm, or from after one whose labels were withdrawn, is gone already.
        if query is None or query.label is None or query.drifts != len(self.onsets):
            return
        if self._by_class[label] <= min(p.labels_to_know_a_class, self._labels / (2 * len(self._by_class))):
            return
        if self._evidence == 0:
            # The errors of a drift must not become what is expected.
            self._onset, self._errors_at_onset = query.number, self._errors
        right = query.label == label
        if query.confidence > p.confident:
            self._errors = p.fade * self._errors[0] + (not right), p.fade * self._errors[1] + 1
        if self._labels > p.labels_to_arm:
            self._weigh(right, query.confidence)

    def _weigh(self, right: bool, confidence: float) -> None:
        p, (errors, confident) = self._parameters, self._errors_at_onset
        steady = max(0.5, min(confidence, p.most_chance, 1 - errors / confident))
        drifted = max(1 - steady, p.least_chance)
        ratio = drifted / steady if right else (1 - drifted) / (1 - steady)
        self._evidence = max(0.0, self._evidence + math.log(ratio))
        if self._evidence > p.alarm:
            self.onsets.append(max([self._onset, *self.onsets[-1:]]))
            self._evidence, self._errors, self._labels = 0.0, self._errors_at_onset, 0
            self._by_class.clear()
