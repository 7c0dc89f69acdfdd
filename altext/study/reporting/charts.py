"""The report's charts: curves over the seeds, with a band of one standard error."""

import io
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from altext.arrays import Floats
from altext.study.reporting.summary import ArmSummary, Summary

COLOURS = (
    *("#1f66c1", "#e06c00", "#13915b", "#c42b5f", "#7a4fc4", "#0b9db0", "#9c6b30"),
    *("#d45cc3", "#8a9a00", "#123a6b", "#e8a800", "#7a1f1f", "#5fb8ff", "#4fd18b"),
)
BASELINE, INK = "#7b8494", "#3b4350"
DASHES = ("--", ":", "-.")
# Up to this many curves share one chart, whatever their groups.
ONE_CHART = 7
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "altext",
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(("axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), "#c3c9d2"),
}


class Line(NamedTuple):
    name: str
    colour: str
    places: Floats
    samples: Floats
    """(seeds, places)"""
    dash: str = "-"

    def band(self) -> tuple[Floats, Floats]:
        """With few seeds, a 95% interval would fill the chart."""
        mean, seeds = self.samples.mean(axis=0), len(self.samples)
        error = self.samples.std(axis=0, ddof=1) / seeds**0.5 if seeds > 1 else 0
        return mean - error, mean + error


class Chart(NamedTuple):
    title: str
    svg: bytes
    lines: Sequence[Line]


def learning_curves(summary: Summary) -> list[Chart]:
    """An arm with one point only, such as a ceiling, is a level across every chart."""
    arms = list(summary.arms.values())
    levels = [
        Line(each.arm.name, INK, np.zeros(1), each.curves[:, :, 2], dash)
        for each, dash in zip((each for each in arms if not each.has_curve), cycle(DASHES))
    ]
    panels = {
        title: [Line(name, colour, *_accuracies(each)) for name, colour, each in members] + levels
        for title, members in _panels(summary).items()
    }
    return _draw(panels, _axis(summary), "Accuracy", (0, 1))


def gains(summary: Summary) -> list[Chart]:
    """Each arm's accuracy less its baseline's, seed by seed, in points."""
    panels: dict[str, list[Line]] = {}
    for title, members in _panels(summary).items():
        for name, colour, each in members:
            if (baseline := summary.baseline_of(each)) and baseline.has_curve:
                (places, own), (their_places, theirs) = _accuracies(each), _accuracies(baseline)
                level = np.array([np.interp(places, their_places, seed) for seed in theirs])
                panels.setdefault(title, []).append(Line(name, colour, places, 100 * (own - level)))
    return _draw(panels, _axis(summary), "Gain in accuracy (points)", (-100, 100))


def _accuracies(each: ArmSummary) -> tuple[Floats, Floats]:
    return each.curves[:, :, 0].mean(axis=0), each.curves[:, :, 2]


def _axis(summary: Summary) -> str:
    if summary.results.study.config.mode == "stream":
        return "Reviews seen"
    return "Answers paid for" if summary.has_votes else "Labels"


def _panels(summary: Summary) -> dict[str, list[tuple[str, str, ArmSummary]]]:
    """Each chart's arms, with their names and colours."""
    arms = [each for each in summary.arms.values() if each.has_curve]
    baselines = {each.arm.baseline for each in summary.arms.values()}
    together = len(arms) <= ONE_CHART
    panels: dict[str, list[tuple[str, str, ArmSummary]]] = {}
    for each in arms:
        members = panels.setdefault("" if together else each.arm.panel, [])
        colour = COLOURS[sum(colour != BASELINE for _, colour, _ in members) % len(COLOURS)]
        if together:
            members.append((each.arm.name, colour, each))
        else:
            name = each.arm.line or each.arm.name
            members.append((name, BASELINE if each.arm.name in baselines else colour, each))
    return panels


def _draw(panels: dict[str, list[Line]], across: str, up: str, limits: tuple[float, float]) -> list[Chart]:
    """All share one vertical scale."""
    lines = [line for members in panels.values() for line in members]
    if not lines:
        return []
    edges = np.concatenate([edge for line in lines for edge in line.band()])
    air = 0.05 * np.ptp(edges) + 0.002 * limits[1]
    low, high = max(limits[0], edges.min() - air), min(limits[1], edges.max() + air)

    charts = []
    for title, members in panels.items():
        with rc_context(STYLE):
            figure = Figure(figsize={1: (10, 4), 2: (5.2, 3.6), 4: (5.2, 3.2)}.get(len(panels), (4, 2.8)))
            figure.set_layout_engine("constrained")
            axes = figure.subplots()
            for line in members:
                mean = line.samples.mean(axis=0)
                if len(mean) == 1:
                    axes.axhline(mean[0], color=line.colour, linestyle=line.dash, linewidth=1)
                    continue
                opacity = 0.13 if len(members) <= ONE_CHART + 1 else 0.04
                axes.fill_between(line.places, *line.band(), color=line.colour, alpha=opacity, linewidth=0)
                axes.plot(line.places, mean, color=line.colour, linewidth=1.7)
            if limits[0] < 0:
                axes.axhline(0, color=BASELINE, linewidth=1)
            axes.set(xlabel=across, ylabel=up, ylim=(low, high), xmargin=0, axisbelow=True)
            axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            axes.grid(axis="y", color="#e8ebef")
            figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
        charts.append(Chart(title, svg.getvalue(), members))
    return charts
