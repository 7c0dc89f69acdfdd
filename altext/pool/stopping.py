"""When more rounds are no longer worth their labels.

Each rule is shown the model's probabilities for the same unlabelled reviews after every round. A model
that predicts one class only has yet to find the others, so only the count of labels can stop it.
"""

import math
from abc import ABC, abstractmethod
from collections import deque

import numpy as np
from scipy.special import entr

from altext.arrays import Floats, Ints
from altext.errors import AltextError
from altext.monitoring.stability import StabilityParameters, kappa

ROUNDS, STABLE_KAPPA = StabilityParameters().rounds, StabilityParameters().kappa


class StoppingRule(ABC):
    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self.value: float | None = None
        """The figure that was last compared with the threshold."""

    @abstractmethod
    def stops(self, probabilities: Floats, labels: int) -> bool:
        """`probabilities` is (reviews, classes); `labels` counts those spent so far."""


class LabelsSpent(StoppingRule):
    def stops(self, probabilities: Floats, labels: int) -> bool:
        self.value = labels
        return labels >= self.threshold


class _BetweenRounds(StoppingRule):
    """Compares each round's predictions with the last one's, and takes the mean of a few such figures."""

    def __init__(self, threshold: float) -> None:
        super().__init__(threshold)
        self._figures: deque[float] = deque(maxlen=ROUNDS)
        self._before: Ints | None = None
        self._labels = -1

    def stops(self, probabilities: Floats, labels: int) -> bool:
        # A round that brought no label changes nothing, which is no sign of a finished model.
        if labels != self._labels:
            now = probabilities.argmax(axis=1) if _tells_classes_apart(probabilities) else None
            if now is None or self._before is None:
                self._figures.clear()
            else:
                self._figures.append(self._compare(self._before, now))
            self._before, self._labels = now, labels
            self.value = float(np.mean(self._figures)) if self._figures else None
        return len(self._figures) == ROUNDS and self._is_enough(float(np.mean(self._figures)))

    @abstractmethod
    def _compare(self, before: Ints, now: Ints) -> float: ...

    @abstractmethod
    def _is_enough(self, figure: float) -> bool: ...


class StablePredictions(_BetweenRounds):
    """Cohen's kappa between rounds reaches the threshold (Bloodgood and Vijay-Shanker 2009)."""

    def _compare(self, before: Ints, now: Ints) -> float:
        return kappa(before.tolist(), now.tolist())

    def _is_enough(self, figure: float) -> bool:
        return figure >= self.threshold - 1e-6


class ClassificationChange(_BetweenRounds):
    """The share of predictions that a round changes falls to the threshold (Zhu, Wang and Hovy 2008)."""

    def _compare(self, before: Ints, now: Ints) -> float:
        return float(np.mean(before != now))

    def _is_enough(self, figure: float) -> bool:
        return figure <= self.threshold


class OverallUncertainty(StoppingRule):
    """The mean entropy, as a share of the most possible, falls to the threshold (the same authors)."""

    def stops(self, probabilities: Floats, labels: int) -> bool:
        self.value = None
        if _tells_classes_apart(probabilities):
            self.value = float(entr(probabilities).sum(axis=1).mean()) / math.log(probabilities.shape[1])
        return self.value is not None and self.value <= self.threshold


def _tells_classes_apart(probabilities: Floats) -> bool:
    return probabilities.size > 0 and len(np.unique(probabilities.argmax(axis=1))) > 1


STOPPING_RULES: dict[str, tuple[type[StoppingRule], float | None]] = {
    "labels": (LabelsSpent, None),
    "kappa": (StablePredictions, STABLE_KAPPA),
    "change": (ClassificationChange, 0.02),
    "uncertainty": (OverallUncertainty, 0.3),
}
"""Each rule with its usual threshold."""


def make_stopping_rule(name: str, threshold: float | None = None) -> StoppingRule:
    if name not in STOPPING_RULES:
        raise AltextError(f"There is no stopping rule {name!r}. Choose one of: {', '.join(STOPPING_RULES)}.")
    kind, usual = STOPPING_RULES[name]
    threshold = usual if threshold is None else threshold
    if kind is LabelsSpent and not (threshold is not None and threshold >= 1 and threshold % 1 == 0):
        raise AltextError("The stopping rule 'labels' needs a whole number of labels, such as labels=500.")
    if threshold is None or (kind is not LabelsSpent and not 0 <= threshold <= 1):
        raise AltextError(f"The stopping rule {name!r} takes a threshold from 0 to 1, not {threshold}.")
    return kind(threshold)
