"""Where a value stands among the latest ones."""

import numpy as np

from altext.arrays import Floats

MEMORY = 300


class RollingRanks:
    def __init__(self) -> None:
        self._latest: Floats = np.zeros(0)

    def among_latest(self, values: Floats) -> Floats:
        """For each value, the share of recent ones (these included) above it. Ties count half."""
        recent = np.sort(np.concatenate([self._latest, values])[-max(MEMORY, len(values)) :])
        below = np.searchsorted(recent, values, "left") + np.searchsorted(recent, values, "right")
        return 1 - below / (2 * len(recent))

    def remember(self, values: Floats) -> None:
        self._latest = np.concatenate([self._latest, values])[-MEMORY:]
