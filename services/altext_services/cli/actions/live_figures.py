"""A replay's figures as it runs, taken from the same metrics that Prometheus would scrape."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry
from rich.console import RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from altext_services.cli.terminal import console
from altext_services.workers.oracle import RECENT

CURVE_POINTS = 38
CURVE_LEVELS = "▁▂▃▄▅▆▇█"
LINE_SECONDS = 5


class LiveFigures:
    def __init__(self, title: str, total: int, registry: CollectorRegistry) -> None:
        self._title = title
        self._total = total
        self._registry = registry
        self._started = time.monotonic()
        self._curve: list[float] = []

    @contextmanager
    def shown(self) -> Iterator[None]:
        """A panel on a terminal; elsewhere, a line every few seconds."""
        if console.is_terminal:
            with Live(console=console, get_renderable=self._panel, refresh_per_second=4):
                yield
            return
        ended = threading.Event()

        def write_lines() -> None:
            while not ended.wait(LINE_SECONDS):
                console.print(
                    "; ".join(f"{name} {words}" for name, _, words in self._figures()), soft_wrap=True
                )

        writer = threading.Thread(target=write_lines)
        writer.start()
        try:
            yield
        finally:
            ended.set()
            writer.join()

    def _metric(self, name: str) -> float:
        value = self._registry.get_sample_value(f"altext_{name}")
        return 0.0 if value is None or math.isnan(value) else value

    def _figures(self) -> list[tuple[str, float | None, str]]:
        """Each figure's name, the share of its bar that is full, and its words."""
        reviews, labels = self._metric("reviews_total"), self._metric("labels")
        accuracy, recent = self._metric("accuracy_ratio"), self._metric("recent_accuracy_ratio")
        if not reviews:
            self._started = time.monotonic()
        spent, closely = (count / max(reviews, 1) for count in (labels, self._metric("close_reads_total")))
        speed = reviews / max(time.monotonic() - self._started, 0.001)
        if accuracy:
            self._curve += [recent] * (int(CURVE_POINTS * min(reviews / self._total, 1)) - len(self._curve))
        return [
            ("reviews", reviews / self._total, f"{reviews:,.0f} of {self._total:,}"),
            ("labels paid for", spent, f"{labels:,.0f} ({spent:.1%})"),
            ("accuracy", accuracy, f"{accuracy:.3f}"),
            (f"last {RECENT:,}", recent, f"{recent:.3f}"),
            ("speed", None, f"{speed:,.0f} reviews a second, {closely:.0%} read closely"),
        ]

    def _panel(self) -> RenderableType:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="bold", no_wrap=True)
        grid.add_column(width=CURVE_POINTS)
        grid.add_column(min_width=16, no_wrap=True)
        for name, share, words in self._figures():
            if share is None:
                grid.add_row(name, words)
            else:
                grid.add_row(name, ProgressBar(total=1, completed=share, complete_style="green"), words)
        top = len(CURVE_LEVELS) - 1
        curve = "".join(CURVE_LEVELS[round(max(0, 2 * point - 1) * top)] for point in self._curve)
        grid.add_row("learning curve", Text(curve, style="green"), "from 0.5 to 1")
        return Panel.fit(grid, title=Text(self._title), padding=(1, 1))
