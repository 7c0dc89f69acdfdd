"""Where a value stands among the latest ones."""

import numpy as np

from altext.arrays import Floats, Mask

MEMORY = 300


class RollingRanks:
    def __init__(self) -> None:
        self._latest: Floats = np.zeros(0)

    def among_latest(self, values: Floats, counted: Mask) -> Floats:
        """For each value, the share of recent ones (the `counted` included) above it. Ties count half."""
        recent = np.sort(np.concatenate([self._latest, values[counted]])[-max(MEMORY, len(values)) :])
        below = np.searchsorted(recent, values, "left") + np.searchsorted(recent, values, "right")
        return 1 - below / (2 * len(recent) + 1e-9)

    def remember(self, values: Floats) -> None:
        self._latest = np.concatenate([self._latest, values])[-MEMORY:]
