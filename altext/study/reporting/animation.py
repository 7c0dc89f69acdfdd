"""DUAL on points in a plane, one frame for each query."""

import io
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from altext.arrays import Floats, Ints
from altext.pool import UNLABELLED, Pool
from altext.pool.strategies.dual import Dual
from altext.study.config import Blobs
from altext.study.reporting.charts import COLOURS, INK, STYLE
from altext.study.runs.pool_models import fitted
from altext.text.download import Progress

GRID = 70
FRAME_MILLISECONDS, LAST_MILLISECONDS = 800, 3000
CLASS_COLOURS = np.array(COLOURS[:2])
PHASE_COLOURS = {"density-weighted": "#f3ebff", "mixed": "#e4f6ec"}


class Animation(NamedTuple):
    gif: bytes
    accuracies: list[float]
    """On the points held out, from no labels on."""
    switch: int | None
    """The first query of the second phase."""


class Scene(NamedTuple):
    """What DUAL knew before a query."""

    labels: Ints
    phase: str
    utilities: Floats
    chances: Floats
    """Of class 1. Both are for the grid's points."""
    accuracy: float
    pick: int


def play_dual(blobs: Blobs, seed: int = 0) -> tuple[Floats, Ints, Floats, list[Scene]]:
    """The pool's points and classes, a grid over them (GRID, GRID, 2), and a scene for each query."""
    points, blob = make_blobs(
        blobs.points, centers=blobs.centres, cluster_std=blobs.spread, random_state=seed
    )
    held = round(blobs.test * blobs.points)
    (tests, points), (answers, truths) = np.split(points, [held]), np.split(blob % 2, [held])
    axes = np.linspace(points.min(axis=0) - blobs.spread / 2, points.max(axis=0) + blobs.spread / 2, GRID)
    grid = np.stack(np.meshgrid(*axes.T), axis=-1)

    dual, labels, scenes = Dual(blobs.components, random_state=seed), np.full(len(points), UNLABELLED), []
    for _ in range(min(blobs.queries, len(points) - 1) + 1):
        pool = Pool(points, labels, 2, fitted(LogisticRegression(), points, labels))
        phase, utilities = dual.phase, dual.utilities(pool, grid.reshape(-1, 2))
        chances = pool.probabilities(grid.reshape(-1, 2))[:, 1]
        accuracy = float(np.mean(pool.probabilities(tests).argmax(axis=1) == answers))
        pick = int(dual.pick(pool, 1)[0])
        scenes.append(Scene(labels.copy(), phase, utilities, chances, accuracy, pick))
        labels[pick] = truths[pick]
    return points, truths, grid, scenes


def animate_dual(blobs: Blobs, progress: Progress) -> Animation:
    points, truths, grid, scenes = play_dual(blobs)
    switch = next((number for number, scene in enumerate(scenes[:-1], 1) if scene.phase == "mixed"), None)
    frames = []
    with rc_context(STYLE):
        figure = Figure(figsize=(9.6, 4.4), dpi=100)
        canvas = FigureCanvasAgg(figure)
        plane, curve = figure.subplots(1, 2, width_ratios=(3, 2))
        figure.subplots_adjust(left=0.02, right=0.98, top=0.92, bottom=0.19, wspace=0.17)
        _add_legend(figure)
        for number, scene in enumerate(scenes):
            _draw_plane(plane, points, truths, grid, scene, is_last=number == len(scenes) - 1)
            _draw_curve(curve, [each.accuracy for each in scenes[: number + 1]], len(scenes) - 1, switch)
            canvas.draw()  # type: ignore[no-untyped-call]
            pixels = Image.fromarray(np.asarray(canvas.buffer_rgba()))  # type: ignore[no-untyped-call]
            frames.append(pixels.convert("RGB").quantize())
            progress("Drawing DUAL", number + 1, len(scenes))
    durations = [FRAME_MILLISECONDS] * (len(frames) - 1) + [LAST_MILLISECONDS]
    frames[0].save(
        gif := io.BytesIO(), "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return Animation(gif.getvalue(), [scene.accuracy for scene in scenes], switch)


def _draw_plane(
    axes: Axes, points: Floats, truths: Ints, grid: Floats, scene: Scene, *, is_last: bool
) -> None:
    axes.clear()
    across, up, known = grid[..., 0], grid[..., 1], scene.labels != UNLABELLED
    axes.contourf(across, up, scene.utilities.reshape(GRID, GRID), 8, cmap="Greens", alpha=0.55)
    if scene.chances.min() < 0.5 < scene.chances.max():
        axes.contour(across, up, scene.chances.reshape(GRID, GRID), [0.5], colors="black", linewidths=1.5)
    x, y = points.T
    axes.scatter(x, y, s=7, c=CLASS_COLOURS[truths], linewidths=0)
    axes.scatter(x[known], y[known], s=60, c=CLASS_COLOURS[truths[known]], edgecolors="black")
    if not is_last:
        axes.scatter(x[scene.pick], y[scene.pick], s=190, marker="*", c="gold", edgecolors="black")
    axes.set_title(f"{known.sum()} labels", loc="left", color=INK)
    axes.set_title(
        f"Phase: {scene.phase}", loc="right", color=INK, backgroundcolor=PHASE_COLOURS[scene.phase]
    )
    axes.set_axis_off()


def _draw_curve(axes: Axes, accuracies: list[float], queries: int, switch: int | None) -> None:
    axes.clear()
    now = len(accuracies) - 1
    border = min(now, switch - 1) if switch else now
    for (start, end), colour in zip(((0, border), (border, now)), PHASE_COLOURS.values(), strict=True):
        axes.axvspan(start, end, color=colour, linewidth=0)
    axes.plot(accuracies, color=INK, marker="o", markersize=3)
    axes.set(xlim=(0, queries), ylim=(0, 1), xlabel="Labels")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    axes.set_title(f"Accuracy on the points held out: {accuracies[-1]:.2f}", loc="left", color=INK)


def _add_legend(figure: Figure) -> None:
    marks = {
        "utility (darker is higher)": Line2D(
            [], [], marker="s", markersize=10, linestyle="", color="#74b98a"
        ),
        "decision boundary": Line2D([], [], color="black"),
        "labelled": Line2D([], [], marker="o", linestyle="", color="white", markeredgecolor="black"),
        "next query": Line2D(
            [], [], marker="*", markersize=12, linestyle="", color="gold", markeredgecolor="black"
        ),
    }
    figure.legend(marks.values(), marks, loc="lower left", ncols=len(marks), frameon=False)
