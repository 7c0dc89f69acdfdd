"""Prior shift: one class is far commoner than the model thinks, as in a sorted file or after a new class.

A hidden Markov model has one state for a stream that is as the model expects, and two for each class: a
surge, and a run in which it is almost alone. Each state raises that class's odds, and paid labels weigh
the states. How queries are chosen does not matter, since the choice never depends on the label.
"""

from dataclasses import dataclass

import numpy as np

from altext.arrays import TINY, Floats


@dataclass(frozen=True)
class PriorShiftParameters:
    """Each pair is for a surge and for a run."""

    boosts: tuple[float, float] = (1.0, 6.0)
    """What they add to a class's log-odds."""
    beginning: tuple[float, float] = (2e-3, 1e-4)
    """For each label, the chance that one begins in a calm stream."""
    ending: float = 0.02
    """And the chance that it ends. A run is then as often followed by another class's as by calm."""
    label_noise: float = 0.02
    late_labels: int = 15
    """A class that first shows after this many labels for each known one was probably absent until then."""
    late_surge: float = 0.5
    """The chance that it then begins with one."""
    memory: int = 300
    """Older labels than the latest so many have no effect left."""


class PriorShift:
    def __init__(self, classes: int, parameters: PriorShiftParameters) -> None:
        self._parameters = parameters
        self._boosts, self._beginning = (
            np.array(pair)[:, None] for pair in (parameters.boosts, parameters.beginning)
        )
        self._gains = np.exp(self._boosts) - 1
        self._chances = np.zeros((2, classes))
        """(surge or run, classes). What is left of 1 is the chance of calm."""
        self._labels = 0
        self._seen: set[int] = set()

    def observe(self, label: int, predicted: Floats | None) -> None:
        """`predicted` is what the model said before the label was known, if that is to count."""
        if label not in self._seen:
            self._add_class(label)
        elif len(self._seen) > 1 and predicted is not None:
            self._weigh(predicted, label)
        self._labels += 1

    def apply(self, probabilities: Floats) -> Floats:
        if probabilities.shape[1] < 2:
            return probabilities
        boosted = probabilities * np.exp((self._boosts * self._chances).sum(axis=0), dtype=np.float32)
        shares: Floats = boosted / boosted.sum(axis=1, keepdims=True)
        return shares

    def _add_class(self, label: int) -> None:
        p, in_a_run = self._parameters, self._chances[1].sum() if len(self._seen) > 1 else 1.0
        if self._seen and self._labels >= p.late_labels * len(self._seen):
            self._chances *= 1 - p.late_surge
            self._chances[:, label] = p.late_surge * (1 - in_a_run), p.late_surge * in_a_run
        self._seen.add(label)

    def _weigh(self, predicted: Floats, label: int) -> None:
        p, chances, classes = self._parameters, self._chances, len(predicted)
        calm, ended = 1 - chances.sum(), p.ending * chances
        chances = chances - ended + self._beginning * calm / classes
        chances[1] += ended[1].sum() / (2 * classes)
        likelihoods = predicted[label] / (1 + self._gains * predicted)
        likelihoods[:, label] *= 1 + self._gains[:, 0]
        noise = p.label_noise / classes
        posterior = chances * (likelihoods + noise)
        self._chances = posterior / (
            posterior.sum() + (1 - chances.sum()) * (predicted[label] + noise) + TINY
        )
