"""An annotator who knows the truth, and sometimes errs."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from altext.errors import AltextError

ALONE = "oracle"


@dataclass(frozen=True)
class NoisyAnnotator:
    noise: float
    seed: int
    name: str = ALONE
    delay: float = 0
    """How long an answer takes, by whatever clock the caller keeps."""

    def answer(self, text_id: str, truth: str, classes: Iterable[str]) -> str:
        """The truth, or with probability `noise` another class. One text always gets one answer."""
        whose = "" if self.name == ALONE else f" {self.name}"
        chance = random.Random(f"{self.seed} {text_id}{whose}")
        others = sorted(set(classes) - {truth})
        return chance.choice(others) if others and chance.random() < self.noise else truth


def simulated_annotators(
    count: int | None = None,
    noise: float | Sequence[float] = 0.0,
    delay: float | Sequence[float] = 0.0,
    seed: int = 0,
) -> list[NoisyAnnotator]:
    """`noise` and `delay` are each one value for all, one for each, or the two ends of an even spread.

    Without a `count`, the longer list decides.
    """
    noises, delays = ([each] if isinstance(each, int | float) else list(each) for each in (noise, delay))
    count = count or max(len(noises), len(delays))
    names = [f"{ALONE}-{number + 1}" for number in range(count)] if count > 1 else [ALONE]
    traits = zip(names, _spread(noises, count, "noise"), _spread(delays, count, "delay"), strict=True)
    return [NoisyAnnotator(noise, seed, name, delay) for name, noise, delay in traits]


def _spread(values: list[float], count: int, what: str) -> list[float]:
    if len(values) == count:
        return values
    if count == 1 or len(values) not in (1, 2):
        raise AltextError(
            f"The {what} has {len(values)} values, but there "
            f"{'is one annotator' if count == 1 else f'are {count} annotators'}. "
            "Give one for all, one for each, or the two ends of an even spread."
        )
    return [values[0] + (values[-1] - values[0]) * number / (count - 1) for number in range(count)]
