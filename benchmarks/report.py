"""The benchmark's table and its two charts."""

from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from benchmarks.scores import Score

Scores = dict[str, dict[str, Score]]
"""By contender, then by stream."""
Rates = dict[str, dict[str, float]]

NAMES = ", names"


def table(scores: Scores, rates: Rates, streams: list[str], timed: list[str]) -> str:
    """Markdown. The mean is over all streams, so a contender that skipped one has none."""

    def average(name: str) -> float:
        return mean(score.accuracy for score in scores[name].values())

    header = ["", *streams, "mean", "gain from names", "worst ECE", *(f"rate, {stream}" for stream in timed)]
    lines = []
    for name, row in scores.items():
        if not name.endswith(NAMES):
            rate = rates.get(name, {})
            lines.append(
                [
                    name,
                    *(f"{row[stream].accuracy:.3f}" if stream in row else "" for stream in streams),
                    f"{average(name):.3f}" if len(row) == len(streams) else "",
                    f"{average(name + NAMES) - average(name):+.3f}" if name + NAMES in scores else "",
                    f"{max(score.calibration_error for score in row.values()):.3f}",
                    *(
                        f"{rate[stream]:,.{rate[stream] < 100:d}f}" if stream in rate else ""
                        for stream in timed
                    ),
                ]
            )
    return markdown(header, lines)


def markdown(header: list[str], lines: list[list[str]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *lines))


def draw_labels(scores: Scores, streams: list[str], file: Path) -> None:
    columns = min(len(streams), 5)
    rows = -(-len(streams) // columns)
    figure = Figure(figsize=(3 * columns + 1, 3 * rows + 1), layout="constrained")
    shown = [name for name in scores if "," not in name]
    for place, stream in enumerate(streams, start=1):
        axes = figure.add_subplot(rows, columns, place, title=stream)
        for colour, name in enumerate(shown):
            if score := scores[name].get(stream):
                style = "-" if name.startswith("altext") else "--"
                label = name if place == 1 else None
                axes.plot(score.curve_labels, score.curve_accuracy, style, color=f"C{colour}", label=label)
        axes.grid(alpha=0.3)
    figure.supxlabel("labels bought")
    figure.supylabel("accuracy at that point of the stream")
    figure.legend(loc="outside upper center", ncols=5)
    figure.savefig(file, dpi=80)


def draw_speed(scores: Scores, rates: Rates, stream: str, file: Path) -> None:
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.add_subplot(xscale="log", title=stream, xlabel="reviews per CPU-second", ylabel="accuracy")
    for name, rate in rates.items():
        point = rate[stream], scores[name][stream].accuracy
        axes.plot(*point, "o", color="C0" if name.startswith("altext") else "grey")
        axes.annotate(name, point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.margins(0.12)
    axes.grid(alpha=0.3)
    figure.savefig(file, dpi=80)
