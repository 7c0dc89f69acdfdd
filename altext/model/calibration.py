"""Make probabilities mean what they say, by raising them to a power (temperature scaling, Guo et al. 2017).

Scores are scaled to the same spread however little a model knows, so they are first tempered by how much it
has to go on. That gives its raw probabilities. A second power then follows how those have fared against
labels that the model had not seen.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from altext.arrays import TINY, Floats, Mask, sharpen, softmax
from altext.model.parameters import CalibrationParameters
from altext.model.training.training_set import TrainingSet

POWERS = np.geomspace(0.03, 3, 32, dtype=np.float32)


@dataclass(frozen=True)
class Tempering:
    """From the Parzen classifier's probabilities to raw ones."""

    power: float
    saturation: float

    def apply(self, probabilities: Floats) -> Floats:
        logs = np.log(probabilities + TINY)
        leads = logs.max(axis=1, keepdims=True) - logs
        return softmax(-self.power * self.saturation * np.log1p(leads / self.saturation))


@dataclass(frozen=True)
class Calibration:
    """It never changes which class leads.

    >>> Calibration(power=2, floor=0.1).apply(np.array([[0.75, 0.25]])).round(2).tolist()
    [[0.86, 0.14]]
    """

    power: float = 1.0
    floor: float = 0.0
    """This much is shared evenly among the classes: few labels cannot show that an error is rare."""

    def apply(self, raw: Floats) -> Floats:
        # With one class, the probability leaves room for those not yet seen.
        if raw.shape[1] < 2:
            return raw
        calibrated: Floats = (1 - self.floor) * sharpen(raw, self.power) + self.floor / raw.shape[1]
        return calibrated


def filled_in(logged: Sequence[Mapping[str, float]], numbers: Mapping[str, int]) -> Floats:
    """(queries, classes), from queries' largest probabilities. The other classes share what is left."""
    table = np.full((len(logged), len(numbers) + 1), -1, np.float32)
    rows = [row for row, largest in enumerate(logged) for _ in largest]
    columns = [numbers.get(name, -1) for largest in logged for name in largest]
    table[rows, columns] = np.clip([chance for largest in logged for chance in largest.values()], 0, 1)
    named = (table := table[:, :-1]) >= 0
    left = np.maximum(1 - (table * named).sum(axis=1), 0) / np.maximum((~named).sum(axis=1), 1)
    return np.where(named, table, left[:, None].astype(np.float32))


def fit_calibration(
    training: TrainingSet, left_out: Callable[[], Floats], p: CalibrationParameters
) -> Calibration:
    """From raw probabilities for the latest labels that were made without them: `left_out` has the window's.

    Where a label was asked for, leaving it out is no fair test, since it has shaped the later choices. Its
    query has logged a real prediction, though.
    """
    rows, numbers = np.flatnonzero(training.in_window), {name: n for n, name in enumerate(training.classes)}
    unasked = np.array([row not in training.predicted for row in rows.tolist()], bool)
    unasked[: -p.latest] = False
    # No model could have predicted a class's first label, and long ago that was much commoner than now.
    firsts = np.unique(training.labels[: len(training.labels) // 2], return_index=True)[1].tolist()
    logged = {row: raw for row, raw in training.predicted.items() if len(raw) > 1}
    for row in () if training.names else firsts:
        logged.pop(row, None)
    unseen = filled_in(list(logged.values()), numbers)
    # A few would change little, and cost a pass over the whole window.
    unasked &= unasked.sum() > len(logged) / 10
    if unasked.any():
        unseen = np.vstack([left_out()[unasked], unseen])
    right = unseen.argmax(axis=1) == training.labels[[*rows[unasked], *logged]]
    further = max(0, len(training.classes) - 2)
    errors = p.floor_errors + p.floor_errors_per_class * further
    floor = errors / (len(training.examples) + p.floor_labels + further)
    return Calibration(likeliest_power(unseen, right, p), floor)


def likeliest_power(unseen: Floats, right: Mask, p: CalibrationParameters) -> float:
    """Its posterior mean, from whether the leading class of each row was `right`."""
    logs = np.log(unseen.T + TINY) - np.log(unseen.max(axis=1) + TINY)
    confidence = 1 / np.exp(POWERS[:, None, None] * logs).sum(axis=1)
    confidence = (1 - 2 * p.label_noise) * confidence + p.label_noise
    likelihood = np.log(np.where(right, confidence, 1 - confidence)).sum(axis=1)
    # Student's t with three degrees of freedom, so that labels which teach nothing can overrule it.
    prior = -2 * np.log1p((np.log(POWERS) / p.spread) ** 2 / 3)
    return float(softmax(likelihood + prior) @ POWERS)
