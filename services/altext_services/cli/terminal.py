"""Results go to stdout. Logs and progress go to stderr."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from altext_services.timer import Timer

# Class names and paths are the user's text, never markup.
console = Console(stderr=True, markup=False, emoji=False, highlight=False)
MOST_ROWS = 20


class _Stderr(logging.Handler):
    """Looks stderr up for each line, because a live display swaps it in order to stay below the log."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def start_logging(level: int = logging.INFO) -> None:
    handler = _Stderr()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    for package in ("altext", "altext_services"):
        logging.getLogger(package).addHandler(handler)
        logging.getLogger(package).setLevel(level)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A function of (step, done, total) that draws a bar, or with no terminal writes a line at times."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    bars = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    tasks: dict[str, TaskID] = {}
    quiet = Timer(10)

    def show(step: str, done: int, total: int) -> None:
        if not console.is_terminal and quiet.lap():
            console.print(f"{step}: {done:,} of {total:,}" if total else f"{step}: {done:,}")
        if step not in tasks:
            tasks[step] = bars.add_task(step)
        bars.update(tasks[step], completed=done, total=total or None)

    with bars:
        yield show


def print_result(result: BaseModel, as_json: bool) -> None:
    if as_json:
        print(result.model_dump_json())
        return
    figures = result.model_dump()
    for key, value in figures.items():
        if not isinstance(value, list):
            print(f"{key.replace('_', ' '):<24}{_figure(value):>9}")
    for key, rows in figures.items():
        if isinstance(rows, list) and rows:
            _print_table(key, rows)


def rests_on(labels: int | None) -> str:
    """The end of a message about a model's results."""
    return "" if labels is None else f". The model rests on {labels:,} label{'s' * (labels != 1)}."


def _print_table(title: str, rows: list[dict[str, Any]]) -> None:
    """Each row has a name, and then figures."""
    print(f"\n{title:<23}", *(f"{column:>9}" for column in list(rows[0])[1:]))
    for name, *values in map(dict.values, rows[:MOST_ROWS]):
        # A name is somebody else's text, and must not steer the terminal.
        shown = name if name.isprintable() else repr(name)
        print(f"{shown:<23}", *(f"{_figure(value):>9}" for value in values))
    if len(rows) > MOST_ROWS:
        print(f"and {len(rows) - MOST_ROWS:,} more, which --json lists")


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3f}" if isinstance(value, float) and value <= 1 else f"{value:,.0f}"
