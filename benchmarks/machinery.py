"""What altext's own live-stream machinery costs and delivers. Skim reader only, so that seeds are cheap."""

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from altext.labels.state import ProjectState
from altext.monitoring.drift import DriftParameters
from altext.settings import LearnerSettings
from altext.simulation.replay import simulate
from altext.simulation.scoring import Report
from altext.simulation.team import SimulatedTeam
from altext.sources import Row
from altext.stream.learner import Decisions
from altext.stream.parameters import AuditParameters, StreamParameters
from altext.stream.strategies.library import STRATEGIES
from altext.text.encoder import TextEncoder
from benchmarks.ours import text_model
from benchmarks.report import markdown
from benchmarks.streams import BUILT_IN, Stream, streams_in


class Run(NamedTuple):
    report: Report
    state: ProjectState
    right: list[bool]


def run(
    stream: Stream,
    seed: int,
    how: dict[str, Any] | None = None,
    drift: DriftParameters | None = None,
    **chosen: Any,
) -> Run:
    trial, state = stream.trial(seed), ProjectState(drift=drift)
    right: list[bool] = []

    def note(rows: Sequence[Row], decisions: Decisions) -> None:
        right.extend(row.label == guess for row, guess in zip(rows, decisions.labels, strict=True))

    settings = LearnerSettings(budget=stream.budget, seed=seed, close_read=0, **chosen)
    rows = [Row("", text, label) for text, label in zip(trial.texts, trial.labels, strict=True)]
    return Run(
        simulate(TextEncoder(text_model()), settings, rows, on_batch=note, state=state, **how or {}),
        state,
        right,
    )


def intervals(streams: list[Stream], seeds: int) -> str:
    """The truth is the accuracy on all reviews from the oldest audit in the estimate to the end."""
    lines = []
    for name, hours in (("always there", 24), ("four hours a day", 4)):
        held, widths, audits = 0, [], []
        for seed in range(seeds):
            clock = {"team": SimulatedTeam(answers_per_hour=100, hours=hours), "reviews_per_day": 5000}
            _, state, right = run(Stream("imdb", "imdb", 0.1, 12_000), seed, clock if hours < 24 else None)
            estimate = state.accuracy()
            assert estimate
            asked = state.queries.standing.values()
            places = [
                int(each.review) for each in asked if each.reason == "audit" and each.id in state.labels
            ]
            held += bool(estimate.low <= np.mean(right[places[-estimate.audits] :]) <= estimate.high)
            widths.append(50 * (estimate.high - estimate.low))
            audits.append(estimate.audits)
        figures = f"{mean(audits):.0f}", f"{mean(widths):.1f}", f"{max(widths):.1f}"
        lines.append([name, f"{held} of {seeds}", *figures])
    return markdown(["labelers", "holds the truth", "audits", "half-width, mean", "widest"], lines)


def watching(streams: list[Stream], seeds: int) -> str:
    """The cost of audits and drift detection on steady streams."""
    lines, costs = [], []
    for stream in streams:
        watched = [run(stream, seed) for seed in range(seeds)]
        unwatched = {"parameters": StreamParameters(audits=AuditParameters(share=0))}
        never = DriftParameters(suspicion=math.inf, alarm=math.inf)
        without = mean(run(stream, seed, unwatched, never).report.accuracy or 0 for seed in range(seeds))
        costs.append(100 * (without - mean(each.report.accuracy or 0 for each in watched)))
        lines.append([stream.name, f"{costs[-1]:+.1f}", str(sum(each.state.drifts for each in watched))])
    return markdown(["stream", "points lost", "false alarms"], [*lines, ["mean", f"{mean(costs):+.1f}", ""]])


def stopping(streams: list[Stream], seeds: int) -> str:
    lines = []
    for stream in [Stream("imdb-25k", "imdb", 0.2), *streams[len(BUILT_IN) :]]:
        generous = Stream(stream.name, stream.source, 0.2)
        line = [stream.name]
        for stop in (False, True):
            reports = [run(generous, seed, stop_when_stable=stop).report for seed in range(seeds)]
            line += [
                f"{mean(r.labels for r in reports):,.0f}",
                f"{mean(r.final_accuracy or 0 for r in reports):.3f}",
            ]
        lines.append(line)
    return markdown(["stream", "labels", "last fifth", "labels, stopping", "last fifth, stopping"], lines)


def strategies(streams: list[Stream], seeds: int) -> str:
    lines = []
    for name in STRATEGIES:
        stream = Stream("imdb-3k", "imdb", 0.1, 3000)
        reports = [run(stream, seed, strategy=name).report for seed in range(seeds)]
        accuracy, rate = (
            mean(r.accuracy or 0 for r in reports),
            mean(r.reviews_per_cpu_second for r in reports),
        )
        lines.append(
            [f"`{name}`", f"{mean(r.labels for r in reports):.0f}", f"{accuracy:.3f}", f"{rate:,.0f}"]
        )
    return markdown(["strategy", "labels", "accuracy", "reviews per CPU-second"], lines)


TABLES: dict[str, tuple[Callable[[list[Stream], int], str], int]] = {
    "intervals": (intervals, 100),
    "watching": (watching, 5),
    "stopping": (stopping, 1),
    "strategies": (strategies, 3),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.machinery", description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--streams", type=Path, help="a folder of text,label files (.csv or .csv.gz)")
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    make, seeds = TABLES[options.table]
    print(make(BUILT_IN + (streams_in(options.streams) if options.streams else []), options.seeds or seeds))
