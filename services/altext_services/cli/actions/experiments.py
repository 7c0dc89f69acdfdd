"""The commands that go through a labelled source and end with a report."""

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.messages import BadRecord
from altext.results.replacing import refuse_inputs
from altext.results.tables import Rows, table_file
from altext.simulation.replay import simulate
from altext.simulation.team import SimulatedTeam
from altext.sources import Row, Source
from altext.sources.columns import listed
from altext.sources.seeds import Seeds
from altext.stream.learner import Decisions
from altext.text.encoder import TextEncoder
from altext_services.cli.actions.learning import load_model
from altext_services.cli.actions.live_figures import LiveFigures
from altext_services.cli.actions.sources import announce, open_source, sum_up
from altext_services.cli.flags import RunFlags, SimulateFlags
from altext_services.cli.startup import Stop, all_cores
from altext_services.cli.terminal import console, print_result, progress_bars, start_logging
from altext_services.options import Settings
from altext_services.runtime.metrics import serving_metrics
from altext_services.workers.replay import replay

log = logging.getLogger(__name__)


def run(name: str, flags: RunFlags) -> None:
    watch_replay(name, flags.settings(), flags.as_json)


def watch_replay(name: str, settings: Settings, as_json: bool, *, demo: bool = False) -> None:
    start_logging(logging.WARNING if demo else logging.INFO)
    # Lists that do not fit the team are refused before any work is done.
    settings.oracle_annotators()
    source, seeds = _labelled_source(name, settings, follow=True)
    if settings.answers_are_delayed and not settings.rate:
        log.warning("With --delay and no --rate, the source may be over before its labels arrive")

    with serving_metrics(settings) as registry, ExitStack() as display:
        model = load_model(settings, all_cores())
        if demo:
            console.print("Each review is classified before its label can be known. Ctrl-C stops.")
            display.enter_context(LiveFigures("altext on IMDB film reviews", len(source), registry).shown())
        score_live = demo or settings.metrics_port is not None
        report = replay(source, seeds, model, settings, registry, Stop().on_signals(), score_live=score_live)
    sum_up(source)
    if report is None:
        if not (demo or source.live):
            console.print("Stopped before the end. The same command goes on from here.")
        raise KeyboardInterrupt
    print_result(report, as_json)


def simulate_source(name: str, flags: SimulateFlags) -> None:
    settings, predictions, plot = flags.settings(), flags.predictions, flags.plot
    if settings.close_read == "auto":
        raise AltextError("simulate must repeat under a seed, so --close-read cannot be auto. Give 0 to 1.")
    if not settings.reviews_per_day and (settings.answers_per_hour or settings.working_hours < 24):
        raise AltextError("--answers-per-hour and --working-hours need a clock. Add --reviews-per-day.")
    start_logging()
    for output in filter(None, (predictions, plot)):
        refuse_inputs(output, [name, settings.seed_labels])
    source, seeds = _labelled_source(name, settings)

    state = ProjectState(settings.classes)
    try:
        state.add_answers(seeds.labels if seeds else [])
    except BadRecord as error:
        raise AltextError(f"--seed-labels: the label {error}.") from None

    with ExitStack() as stack:
        watchers: list[Callable[[Sequence[Row], Decisions], None]] = []
        if predictions:
            table = stack.enter_context(table_file(predictions, ("id", "label", "queried")))
            watchers.append(partial(_add_predictions, table))
        if plot:
            # Matplotlib would double the time to start.
            from altext.simulation.plot import plot_file

            title = f"{Path(source.name).name}, with a budget of {settings.budget:g} labels for each review"
            watchers.append(stack.enter_context(plot_file(plot, title)).add)
        model = load_model(settings, threads=1)
        show = stack.enter_context(progress_bars())
        done = 0

        def on_batch(rows: Sequence[Row], decisions: Decisions) -> None:
            nonlocal done
            done += len(rows)
            show("Reviews", done, len(source))
            for watch in watchers:
                watch(rows, decisions)

        report = simulate(
            TextEncoder(model),
            settings.for_learner(),
            source,
            annotators=settings.annotators,
            label_delay=settings.label_delay,
            label_noise=settings.label_noise,
            team=SimulatedTeam(settings.answers_per_hour, settings.working_hours),
            reviews_per_day=settings.reviews_per_day or math.inf,
            on_batch=on_batch,
            state=state,
        )
    print_result(report, flags.as_json)


def _add_predictions(table: Rows, rows: Sequence[Row], decisions: Decisions) -> None:
    asked = {ask.row for ask in decisions.asks}
    for number, (row, label) in enumerate(zip(rows, decisions.labels, strict=True)):
        table.add({"id": row.id, "label": label, "queried": number in asked})


def _labelled_source(name: str, settings: Settings, *, follow: bool = False) -> tuple[Source, Seeds | None]:
    source, seeds = open_source(name, settings, follow=follow)
    announce(source, seeds)
    columns = source.columns
    has_labels = (columns.label or columns.awaits_label) if source.live else source.classes
    # Seed labels or class names are enough to classify with, though there is then nothing to score.
    if not (has_labels or seeds or settings.classes):
        choice = f" ({listed(columns.label_candidates)})" if columns.label_candidates else ""
        raise AltextError(
            f"{source.name} has no labels for the simulated oracle to answer with. Name their column{choice} "
            "with --label-column, or start from --seed-labels or --classes."
        )
    source.check_classes(settings.classes, "--classes")
    return source, seeds
