"""From runs to findings: each arm's figures over the seeds, and how it compares with its baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, Ints
from altext.study.config import Arm
from altext.study.reporting.statistics import MeanInterval, estimate, holm, paired_p
from altext.study.runs.measures import SCORES, area_under, labels_to_reach, scores
from altext.study.runs.record import Run
from altext.study.runs.runner import Results

MEASURES = ("accuracy", "area", *SCORES[1:])
# Without a target of its own, a study aims at this share of its best arm's accuracy.
USUAL_TARGET = 0.95


class Comparison(NamedTuple):
    name: str
    baseline: str
    measure: str
    difference: MeanInterval
    p: float | None
    p_holm: float | None = None


class StoppingPoint(NamedTuple):
    rule: str
    runs: int
    """How many runs it stopped."""
    labels: MeanInterval
    accuracy: MeanInterval


@dataclass(frozen=True)
class ArmSummary:
    arm: Arm
    runs: Sequence[Run]
    measures: dict[str, Floats]
    """A value for each seed."""

    @classmethod
    def of(cls, arm: Arm, runs: Sequence[Run], positive: int | None) -> "ArmSummary":
        rows = [scores(np.array(run.confusion), positive) for run in runs]
        for row, run in zip(rows, runs, strict=True):
            row["area"] = area_under([p.place for p in run.curve], [p.accuracy for p in run.curve])
        return cls(arm, runs, {name: np.array([row[name] for row in rows]) for name in MEASURES})

    @cached_property
    def curves(self) -> Floats:
        """(seeds, points, 3): place, labels and accuracy, as far as every run went."""
        points = min(len(run.curve) for run in self.runs)
        return np.array([run.curve[:points] for run in self.runs], float)

    @property
    def has_curve(self) -> bool:
        return len(self.curves[0]) > 1

    @property
    def labels(self) -> float:
        return float(np.mean([run.curve[-1].labels for run in self.runs]))

    @property
    def confusion(self) -> Ints:
        """Summed over the seeds."""
        total: Ints = np.sum([run.confusion for run in self.runs], axis=0)
        return total

    def estimate(self, measure: str) -> MeanInterval:
        return estimate(self.measures[measure])

    def stops(self) -> list[StoppingPoint]:
        """A run that a rule would never have stopped counts with its last round."""
        stops = []
        for rule in self.runs[0].stops:
            ends = [run.stops[rule] or run.curve[-1] for run in self.runs]
            stopped = sum(run.stops[rule] is not None for run in self.runs)
            labels, accuracy = (
                estimate([end.labels for end in ends]),
                estimate([end.accuracy for end in ends]),
            )
            stops.append(StoppingPoint(rule, stopped, labels, accuracy))
        return stops

    def needs(self, target: float) -> list[int | None]:
        """For each seed, the labels spent when its curve first reached the target."""
        curves = (run.curve for run in self.runs)
        return [labels_to_reach(target, [p.labels for p in c], [p.accuracy for p in c]) for c in curves]

    def median_need(self, target: float) -> int | None:
        """Runs that fell short count as needing more than any other."""
        middle = median_high(math.inf if need is None else need for need in self.needs(target))
        return None if middle == math.inf else int(middle)


class Summary:
    def __init__(self, results: Results) -> None:
        self.results = results
        config, classes = results.study.config, results.data.classes
        self.positive = config.positive or (classes[1] if len(classes) == 2 else None)
        positive = None if self.positive is None else classes.index(self.positive)
        self.arms = {
            arm.name: ArmSummary.of(arm, results.runs[arm.name], positive) for arm in results.study.arms
        }
        best = max(arm.estimate("accuracy").mean for arm in self.arms.values())
        self.target = config.target or round(USUAL_TARGET * best, 2)

        tested = [each for each in self.arms.values() if each.arm.baseline in self.arms]
        self.comparisons = self._compare({each.arm.name: [each] for each in tested})
        groups: dict[str, list[ArmSummary]] = {}
        for each in tested:
            groups.setdefault(each.arm.group or "all arms", []).append(each)
        self.pooled = self._compare({name: arms for name, arms in groups.items() if len(arms) > 1})
        """Each group of several arms as a whole: a seed's difference is the mean over those arms."""

    @property
    def has_votes(self) -> bool:
        return any(getattr(each.arm.setup, "votes", 1) > 1 for each in self.arms.values())

    def baseline_of(self, each: ArmSummary) -> ArmSummary | None:
        return self.arms.get(each.arm.baseline or "")

    def _compare(self, sets: dict[str, list[ArmSummary]]) -> list[Comparison]:
        """All arms and measures are one family, for Holm's correction."""
        family = [self._test(name, arms, measure) for name, arms in sets.items() for measure in MEASURES]
        adjusted = holm([each.p for each in family])
        return [each._replace(p_holm=p) for each, p in zip(family, adjusted, strict=True)]

    def _test(self, name: str, arms: list[ArmSummary], measure: str) -> Comparison:
        baselines = [self.arms[each.arm.baseline or ""] for each in arms]
        gains = [a.measures[measure] - b.measures[measure] for a, b in zip(arms, baselines, strict=True)]
        differences = np.mean(gains, axis=0)
        p = paired_p(differences, one_tailed=self.results.study.config.one_tailed)
        return Comparison(name, baselines[0].arm.line, measure, estimate(differences), p)
