"""Whether new labels still change the predictions (after Bloodgood and Vijay-Shanker 2009).

Every so many labels, some recent reviews are predicted again. Cohen's kappa compares the two rounds.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from altext.arrays import TINY, Floats, Ints, Mask
from altext.stream.classifier import Classifier
from altext.text.skim import Skimmed

PROBES = 300
# A round takes this many labels, or this share of those held if that is more.
ROUND_LABELS = 50
ROUND_SHARE = 0.1
ROUNDS = 3
STABLE_KAPPA = 0.95


@dataclass(frozen=True)
class Probe:
    reviews: Skimmed
    read: list[int]
    vectors: Floats
    predicted: Ints

    @classmethod
    def of(
        cls, batch: Skimmed, fresh: Mask, vector_of: Mapping[int, Floats], probabilities: Floats
    ) -> "Probe":
        wanted = fresh & (np.cumsum(fresh) <= PROBES)
        rows = np.flatnonzero(wanted).tolist()
        read = [place for place, row in enumerate(rows) if row in vector_of]
        vectors = np.array([vector_of[rows[place]] for place in read])
        return cls(batch.select(wanted), read, vectors, probabilities[wanted].argmax(axis=1))


class Stability:
    def __init__(self) -> None:
        self.stable = False
        """Once true, it stays so."""
        self._kappas: deque[float] = deque(maxlen=ROUNDS)
        self._probes: list[Probe] = []
        self._labels = 0

    @property
    def agreement(self) -> float | None:
        """The mean kappa of the latest rounds."""
        return sum(self._kappas) / len(self._kappas) if self._kappas else None

    @property
    def wants_probes(self) -> bool:
        return sum(probe.reviews.size for probe in self._probes) < PROBES

    def add_probe(self, probe: Probe, classifier: Classifier) -> None:
        if probe.reviews.size:
            self._probes.append(probe)
            self._labels = classifier.labels

    def follow(self, classifier: Classifier) -> None:
        if self.wants_probes or classifier.labels - self._labels < max(
            ROUND_LABELS, ROUND_SHARE * self._labels
        ):
            return
        before, now = [], []
        for probe in self._probes:
            _, scores = classifier.skim(probe.reviews)
            probabilities = classifier.parzen.probabilities(scores)
            classifier.reconsider(probabilities, scores, probe.read, probe.vectors)
            before += probe.predicted.tolist()
            now += probabilities.argmax(axis=1).tolist()
        self._probes.clear()
        self._kappas.append(kappa(np.array(before), np.array(now), classifier.classes))
        self.stable |= len(self._kappas) == ROUNDS and sum(self._kappas) >= ROUNDS * STABLE_KAPPA


def kappa(first: Ints, second: Ints, classes: int) -> float:
    """Zero for a model that predicts one class only: it has yet to find the others."""
    by_chance = (
        np.bincount(first, minlength=classes) @ np.bincount(second, minlength=classes) / len(first) ** 2
    )
    return float((np.mean(first == second) - by_chance) / (1 - by_chance + TINY))
