"""An annotator who knows the truth, and sometimes errs."""

import random
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class NoisyAnnotator:
    noise: float
    seed: int

    def answer(self, text_id: str, truth: str, classes: Iterable[str]) -> str:
        """The truth, or with probability `noise` another class. One text always gets one answer."""
        chance = random.Random(f"{self.seed} {text_id}")
        others = sorted(set(classes) - {truth})
        return chance.choice(others) if others and chance.random() < self.noise else truth
