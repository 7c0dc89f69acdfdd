"""A picture of a simulation: accuracy along the stream, and where the labels were spent."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from altext.errors import AltextError
from altext.results.replacing import replacing
from altext.sources import Row
from altext.stream.learner import Decisions

FORMATS = ("png", "svg", "pdf")
POINTS, BARS = 500, 50


class Course:
    """What happened along a stream. Reviews are counted from 1."""

    def __init__(self) -> None:
        self.reviews = 0
        self.asked: dict[str, list[int]] = {}
        """For each reason, the reviews that were asked about."""
        self._scored, self._right = array("q"), bytearray()

    def add(self, rows: Sequence[Row], decisions: Decisions) -> None:
        for number, (row, label) in enumerate(zip(rows, decisions.labels, strict=True), self.reviews + 1):
            if row.label is not None:
                self._scored.append(number)
                self._right.append(row.label == label)
        for ask in decisions.asks:
            self.asked.setdefault(ask.query.reason, []).append(self.reviews + ask.row + 1)
        self.reviews += len(rows)

    def figure(self, title: str) -> Figure:
        figure = Figure(figsize=(9, 6), dpi=130, layout="constrained")
        above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
        above.set_title(title, loc="left", parse_math=False)
        self._draw_accuracy(above)
        self._draw_labels(below)
        for axes in (above, below):
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", alpha=0.3)
            axes.set_axisbelow(True)
        below.set(xlabel="Reviews seen", xlim=(0, self.reviews))
        below.xaxis.set(
            major_locator=MaxNLocator(integer=True), major_formatter=StrMethodFormatter("{x:,.0f}")
        )
        return figure

    def _draw_accuracy(self, axes: Axes) -> None:
        axes.set_ylabel("Accuracy, before the label is known")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        if not (count := len(self._right)):
            return
        span = min(max(count // 10, 20), 1000, count)
        right = np.concatenate([[0], np.cumsum(self._right)])
        # The very first scores are all or nothing, and would only stretch the axis.
        ends = np.unique(np.linspace(min(10, count), count, POINTS).astype(int))
        starts, places = np.maximum(ends - span, 0), np.asarray(self._scored)[ends - 1]
        recent = (right[ends] - right[starts]) / (ends - starts)
        axes.plot(places, recent, color="#9ecae1", label=f"last {span:,} reviews: {recent[-1]:.1%}")
        axes.plot(places, right[ends] / ends, color="#08519c", label=f"all so far: {right[-1] / count:.1%}")
        axes.set_ylim(max(axes.get_ylim()[0], 0), 1.005)
        axes.legend(loc="lower right", frameon=False)

    def _draw_labels(self, axes: Axes) -> None:
        width = -(-self.reviews // BARS)
        axes.set_ylabel(f"Labels asked for\nin each {width:,} reviews")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        if self.asked:
            edges = (np.arange(0, self.reviews + width, width) + 0.5).tolist()
            names = [f"{reason}: {len(places):,}" for reason, places in self.asked.items()]
            axes.hist(list(self.asked.values()), edges, stacked=True, label=names, rwidth=0.9)
            axes.margins(y=0.3)
            axes.legend(loc="upper right", frameon=False, ncols=len(names))


@contextmanager
def plot_file(path: Path, title: str) -> Iterator[Course]:
    ending = path.suffix.lower().lstrip(".")
    if ending not in FORMATS:
        raise AltextError(f"The ending of {path} must name a format: .{', .'.join(FORMATS)}.")
    with replacing(path) as file:
        course = Course()
        yield course
        course.figure(title).savefig(file, format=ending)
