"""altext and its peers on live streams: late answers, drift, and awkward orders."""

import argparse
import math
import random
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.ours import OURS
from benchmarks.peers import DRIFT_PEERS
from benchmarks.report import markdown
from benchmarks.runner import outcome_of
from benchmarks.scenarios import SCENARIOS, Pairs, Scenario, recovery
from benchmarks.streams import labelled_rows
from benchmarks.trial import Trial

COMMONEST = "commonest so far"
CONTENDERS = ["altext 0", *DRIFT_PEERS, "textbook", COMMONEST]


def draw(folder: Path | None, seed: int, source: str, reviews: int | None) -> Pairs:
    if source != "imdb":
        found = sorted(folder.glob(f"{source}.csv*")) if folder else []
        if not found:
            raise FileNotFoundError(f"--streams has no {source}.csv")
        source = str(found[0])
    pairs = [(row.text, str(row.label)) for row in labelled_rows(source)[:reviews]]
    random.Random(seed).shuffle(pairs)
    return pairs


def commonest_so_far(trial: Trial) -> list[str | None]:
    """This one is told every true label, at once."""
    counts: Counter[str] = Counter()
    guesses = []
    for label in trial.labels:
        guesses.append(max(counts, key=counts.__getitem__, default=None))
        counts[label] += 1
    return guesses


def figures(name: str, scenario: Scenario, trials: list[Trial]) -> list[str]:
    """Means, but for recovery the figure that nine seeds in ten reach."""
    if name == "textbook":
        trials = trials[: scenario.textbook]
    rights = []
    for trial in trials:
        guesses = commonest_so_far(trial) if name == COMMONEST else outcome_of(name, trial).predicted
        rights.append(np.array(guesses) == np.array(trial.labels))
    cells = []
    for measure in scenario.measures:
        values = sorted(map(measure, rights, trials))
        if values and measure is not recovery:
            cells.append(f"{mean(values):.3f}")
        # A contender that never learned has nothing to recover.
        elif values and mean(right[: len(right) // 2].mean() for right in rights) > 0.6:
            reached = values[math.ceil(0.9 * len(values)) - 1]
            cells.append(f"{reached:,.0f}" if reached < math.inf else "never")
        else:
            cells.append("")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser("make bench-live ARGS=", description=__doc__)
    parser.add_argument("--streams", type=Path, help="a folder with apps, ag_news, sms and banking77")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--peer-seeds", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=[*OURS, *CONTENDERS], default=CONTENDERS)
    parser.add_argument("--scenario", default="", help="only those whose names hold this")
    options = parser.parse_args()
    lines = []
    for scenario in SCENARIOS:
        if options.scenario not in scenario.name:
            continue
        try:
            trials = [scenario.build(partial(draw, options.streams, n), n) for n in range(options.seeds)]
        except FileNotFoundError as error:
            print(f"Leaving out {scenario.name}: {error}", file=sys.stderr)
            continue
        print(f"Running {scenario.name}", file=sys.stderr)
        columns = [
            figures(name, scenario, trials[: options.peer_seeds] if name in DRIFT_PEERS else trials)
            for name in options.only
        ]
        for place, (measure, *cells) in enumerate(zip(scenario.measures, *columns, strict=True)):
            lines.append(["" if place else scenario.name, measure.__name__.replace("_", " "), *cells])
    print(markdown(["stream", "measure", *options.only], lines, text_columns=2))


if __name__ == "__main__":
    main()
