"""Notice when one class is far commoner than the model thinks, as in a sorted file or after a new class.

A hidden Markov model has one state for a stream that is as the model expects, and two for each class: a
surge, and a run in which it is almost alone. Each state raises that class's odds, and paid labels weigh
the states. How queries are chosen does not matter, since the choice never depends on the label.
"""

import numpy as np

from altext.arrays import TINY, Floats

# What a surge and a run add to a class's log-odds.
BOOSTS = np.array([[1.0], [6.0]])
# For each label: the chance that one begins in a calm stream, and that it ends.
BEGINNING = np.array([[2e-3], [1e-4]])
ENDING = np.array([[0.02], [0.02]])
# A run that ends is as often followed by another class's as by calm.
NEXT_RUN = 0.5
LABEL_NOISE = 0.02
# A class that first shows after this many labels for each known one was probably absent until then.
LATE_LABELS = 15
LATE_SURGE = 0.5


class Surges:
    def __init__(self) -> None:
        self._chances = np.zeros((2, 0))
        """(surge or run, classes). What is left of 1 is the chance of calm."""
        self._labels = 0
        self._seen: set[int] = set()

    def observe(self, predicted: Floats, label: int) -> None:
        """`predicted` is what the classifier said, before the label was known."""
        self._grow(max(label + 1, len(predicted)))
        if label not in self._seen:
            self._welcome(label)
        elif len(self._seen) > 1 and label < len(predicted):
            self._weigh(predicted, label)
        self._labels += 1

    def apply(self, probabilities: Floats) -> Floats:
        self._grow(probabilities.shape[1])
        boosted = probabilities * np.exp((BOOSTS * self._chances).sum(axis=0), dtype=np.float32)
        shares: Floats = boosted / boosted.sum(axis=1, keepdims=True)
        return shares

    def _grow(self, classes: int) -> None:
        if classes > self._chances.shape[1]:
            self._chances = np.pad(self._chances, ((0, 0), (0, classes - self._chances.shape[1])))

    def _welcome(self, label: int) -> None:
        in_a_run = self._chances[1].sum() if len(self._seen) > 1 else 1.0
        if self._seen and self._labels >= LATE_LABELS * len(self._seen):
            self._chances *= 1 - LATE_SURGE
            self._chances[:, label] = LATE_SURGE * (1 - in_a_run), LATE_SURGE * in_a_run
        self._seen.add(label)

    def _weigh(self, predicted: Floats, label: int) -> None:
        chances, classes = self._chances, self._chances.shape[1]
        predicted = np.pad(predicted, (0, classes - len(predicted)))
        calm, ended = 1 - chances.sum(), ENDING * chances
        chances = chances - ended + BEGINNING * calm / classes
        chances[1] += NEXT_RUN * ended[1].sum() / classes
        gains = np.exp(BOOSTS) - 1
        likelihoods = predicted[label] * (1 + gains * (np.arange(classes) == label)) / (1 + gains * predicted)
        noise = LABEL_NOISE / classes
        posterior = chances * (likelihoods + noise)
        self._chances = posterior / (
            posterior.sum() + (1 - chances.sum()) * (predicted[label] + noise) + TINY
        )
