"""Make probabilities mean what they say, from how earlier predictions fared against paid labels."""

import numpy as np

from altext.arrays import TINY, Floats, softmax

POWERS = np.geomspace(0.3, 4, 25)
PRIOR_SPREAD = 0.3
FADE = 0.998
# One wrong label must not be able to sink a confident model.
LABEL_NOISE = 0.01


class Calibration:
    """Raises probabilities to the power that best explains the labels. It never changes which class leads."""

    def __init__(self) -> None:
        self._log_likelihood = np.zeros(len(POWERS))

    def observe(self, predicted: Floats, label: int) -> None:
        """`predicted` is what the classifier said, uncalibrated, before the label was known."""
        confidence = softmax(POWERS[:, None] * np.log(predicted + TINY)).max(axis=1)
        confidence = (1 - 2 * LABEL_NOISE) * confidence + LABEL_NOISE
        likelihood = confidence if predicted.argmax() == label else 1 - confidence
        self._log_likelihood = FADE * self._log_likelihood + np.log(likelihood)

    @property
    def power(self) -> float:
        return float(softmax(self._log_likelihood - np.log(POWERS) ** 2 / (2 * PRIOR_SPREAD**2)) @ POWERS)


def sharpen(probabilities: Floats, power: float) -> Floats:
    return softmax(power * np.log(probabilities + TINY))
