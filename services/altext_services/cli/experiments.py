"""The commands that go through a labelled source and end with a report."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from altext.errors import AltextError
from altext.sources import Row, Source
from altext_services.cli.startup import Stop, all_cores, load_model, open_source
from altext_services.cli.terminal import console, print_result, progress_bars, start_logging
from altext_services.metrics import serving_metrics
from altext_services.options import Settings

if TYPE_CHECKING:
    from altext.stream.learner import Decisions

log = logging.getLogger(__name__)


def watch_replay(name: str, settings: Settings, as_json: bool, *, demo: bool = False) -> None:
    start_logging(logging.WARNING if demo else logging.INFO)
    source = _labelled_source(name, settings)
    if settings.delay and not settings.rate:
        log.warning("With --delay and no --rate, the source may be over before its labels arrive")

    from altext_services.cli.live import LiveFigures
    from altext_services.replay import replay

    with serving_metrics(settings) as registry, ExitStack() as display:
        model = load_model(settings, all_cores())
        if demo:
            console.print("Each review is classified before its label can be known. Ctrl-C stops.")
            display.enter_context(LiveFigures("altext on IMDB film reviews", len(source), registry).shown())
        score_live = demo or settings.metrics_port is not None
        report = replay(source, model, settings, registry, Stop().on_signals(), score_live=score_live)
    if report is None:
        if not demo:
            console.print("Stopped before the end. The same command goes on from here.")
        raise KeyboardInterrupt
    print_result(report, as_json)


def watch_simulation(name: str, settings: Settings, predictions: Path | None, as_json: bool) -> None:
    if settings.close_read == "auto":
        raise AltextError("simulate must repeat under a seed, so --close-read cannot be auto. Give 0 to 1.")
    start_logging()
    source = _labelled_source(name, settings)

    from altext.study.simulation import simulate
    from altext_services.cli.predictions_file import predictions_file

    with ExitStack() as stack:
        write = stack.enter_context(predictions_file(predictions, Path(name))) if predictions else None
        model = load_model(settings, threads=1)
        show = stack.enter_context(progress_bars())
        done = 0

        def on_batch(rows: Sequence[Row], decisions: "Decisions") -> None:
            nonlocal done
            done += len(rows)
            show("Reviews", done, len(source))
            if write:
                write(rows, decisions)

        report = simulate(
            model,
            settings.for_learner(),
            source,
            label_delay=settings.label_delay,
            label_noise=settings.label_noise,
            on_batch=on_batch,
        )
    print_result(report, as_json)


def _labelled_source(name: str, settings: Settings) -> Source:
    source = open_source(name, settings)
    if not source.classes:
        raise AltextError(
            f"{name} has no labels for the simulated oracle to answer with. Name their column with "
            "--label-column, or classify the file with 'altext produce' and 'altext learn'."
        )
    source.check_classes(settings.classes, "--classes")
    return source
