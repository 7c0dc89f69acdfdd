"""How much a label would teach about the rest of the stream."""

import numpy as np

from altext.arrays import TINY, Floats
from altext.model.close import CloseFit
from altext.model.ridge import regularised_inverse


class Novelty:
    """The fall in a ridge fit's variance over typical reviews, if one more were labelled (Cohn 1996).

    It is high for reviews that resemble many others and few labelled ones, and is about 1 on average.
    """

    def __init__(self, close: CloseFit, penalty: float) -> None:
        self.close = close
        self._uncertainty = regularised_inverse(close.labelled, penalty)
        self._typical = close.typical[-400:]
        self._usual = float(self._gain(self._typical[:64]).mean()) + TINY

    def of(self, vectors: Floats) -> Floats:
        return self._gain(self.close.projection.rows(vectors)) / self._usual

    def _gain(self, rows: Floats) -> Floats:
        shifts = rows @ self._uncertainty
        gain: Floats = np.square(shifts @ self._typical.T).sum(axis=1) / (
            1 + np.einsum("ij,ij->i", shifts, rows)
        )
        return gain
