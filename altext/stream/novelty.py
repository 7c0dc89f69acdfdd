"""How much a label would teach about the rest of the stream."""

import numpy as np

from altext.arrays import TINY, Floats
from altext.stream.ridge import regularised_inverse


class Novelty:
    """The fall in a ridge fit's variance over typical reviews, if one more row were labelled.

    It is high for reviews that resemble many others and few labelled ones, and is about 1 on average.
    """

    def __init__(self, labelled: Floats, typical: Floats, penalty: float) -> None:
        self._uncertainty = regularised_inverse(labelled, penalty)
        self._typical = typical
        self._usual = 1.0
        self._usual = float(self.of(typical[:64]).mean()) + TINY

    def of(self, rows: Floats) -> Floats:
        shifts = rows @ self._uncertainty
        gain = np.square(shifts @ self._typical.T).sum(axis=1) / (1 + np.einsum("ij,ij->i", shifts, rows))
        relative: Floats = gain / self._usual
        return relative
