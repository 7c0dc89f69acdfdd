"""What a budget of votes buys from five simulated annotators, whose noise runs evenly from 0 to 0.3."""

import argparse
import random
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

from altext.annotators.simulated import simulated_annotators
from altext.labels.state import ProjectState
from altext.settings import DEFAULT_MODEL, LearnerSettings
from altext.simulation.replay import simulate
from altext.sources import Row
from altext.text.encoder import TextEncoder
from altext.text.identity import text_id
from altext.text.model import TextModel, load_text_model
from benchmarks.streams import labelled_rows

ANNOTATORS = 5
BASELINE = "three votes, majority"
PLANS: dict[str, dict[str, Any]] = {
    BASELINE: {"votes": 3, "combine": "majority"},
    "three votes, Dawid-Skene": {"votes": 3},
    "one vote": {"max_votes": 1},
    "further votes, majority": {"combine": "majority"},
    "further votes, Dawid-Skene (default)": {},
}


class Outcome(NamedTuple):
    votes: int
    labels: int
    right_labels: float
    accuracy: float
    final_accuracy: float
    misjudged: float
    """How far the annotators' estimated accuracies are from the true ones, on average."""


def run(model: TextModel, rows: list[Row], settings: LearnerSettings, noise: tuple[float, float]) -> Outcome:
    state = ProjectState()
    report = simulate(
        TextEncoder(model), settings, rows, annotators=ANNOTATORS, label_noise=noise, state=state
    )
    truths = {text_id(row.text): row.label for row in rows}
    team = simulated_annotators(ANNOTATORS, noise)
    return Outcome(
        report.votes,
        report.labels,
        fmean(label == truths[key] for key, label in state.labels.items()),
        report.accuracy or 0,
        report.final_accuracy or 0,
        fmean(abs(state.timeline.tally.accuracy(each.name) - (1 - each.noise)) for each in team),
    )


def table(outcomes: dict[str, list[Outcome]]) -> str:
    lines = [
        "| Plan | Votes | Texts | Labels right | Accuracy | Last fifth | Gain (± standard error) "
        "| Error of annotators' estimates |",
        "|---|" + "---:|" * 7,
    ]
    for plan, runs in outcomes.items():
        votes, labels, right, accuracy, final, misjudged = map(fmean, zip(*runs, strict=True))
        gains = [ours.accuracy - base.accuracy for ours, base in zip(runs, outcomes[BASELINE], strict=True)]
        gain = f"{fmean(gains):+.3f} ± {stdev(gains) / len(gains) ** 0.5:.3f}" if plan != BASELINE else ""
        estimates = f"{misjudged:.3f}" if votes > labels else ""
        lines.append(
            f"| {plan} | {votes:.0f} | {labels:.0f} | {right:.3f} | {accuracy:.3f} | {final:.3f} "
            f"| {gain} | {estimates} |"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.annotators", description=__doc__)
    parser.add_argument("sources", nargs="*", default=["imdb", "rotten-tomatoes"], help="labelled sources")
    parser.add_argument("--reviews", type=int, default=6000)
    parser.add_argument("--budget", type=float, default=0.1)
    parser.add_argument("--noise", type=float, nargs=2, default=(0, 0.3), metavar=("LEAST", "MOST"))
    parser.add_argument("--close-read", type=float, default=0)
    parser.add_argument("--seeds", type=int, default=8, choices=range(2, 101), metavar="N")
    options = parser.parse_args()
    model = load_text_model(DEFAULT_MODEL)
    together: dict[str, list[Outcome]] = {plan: [] for plan in PLANS}
    for source in options.sources:
        outcomes: dict[str, list[Outcome]] = {plan: [] for plan in PLANS}
        for seed in range(options.seeds):
            rows = shuffled(source, seed)[: options.reviews]
            for plan, chosen in PLANS.items():
                settings = LearnerSettings(
                    budget=options.budget, close_read=options.close_read, seed=seed, **chosen
                )
                outcomes[plan].append(run(model, rows, settings, options.noise))
        print(f"\n{Path(source).stem}\n\n{table(outcomes)}", flush=True)
        for plan, runs in outcomes.items():
            together[plan] += runs
    print(f"\nAll\n\n{table(together)}")


def shuffled(source: str, seed: int) -> list[Row]:
    rows = list(labelled_rows(source))
    random.Random(seed).shuffle(rows)
    return rows


if __name__ == "__main__":
    main()
