"""What each of the learner's mechanisms is worth: the points of accuracy that are lost without it."""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from altext.labels.state import ProjectState
from altext.monitoring.drift import DriftParameters
from altext.settings import LearnerSettings
from altext.stream.parameters import StreamParameters
from benchmarks.live import draw
from benchmarks.ours import replay
from benchmarks.report import markdown
from benchmarks.runner import vectors
from benchmarks.scenarios import SCENARIOS
from benchmarks.scores import score
from benchmarks.streams import BUILT_IN, streams_in
from benchmarks.trial import Trial

BALANCED = ("imdb-6k", "ag_news", "banking77")
SKEWED = ("airline", "apps", "german")
DRIFTING = (
    "labels swap meaning",
    "swap, answers 500 late",
    "imdb, then german",
    "a new class in ag_news",
    "sorted by label",
)
STREAMS = (*BALANCED, *SKEWED, *DRIFTING)


class Mechanism(NamedTuple):
    without: dict[str, Any]
    """The parameters that turn it off, by their paths in `StreamParameters`, or under `drift`."""
    close_read: float = 0
    window: int = 1000


MECHANISMS = {
    "token vectors": Mechanism({"model.skim.embedding_weight": 0}),
    "topics": Mechanism({"model.topics.fewest_reviews": math.inf}),
    "naive Bayes": Mechanism({"model.bayes.weight": 0}),
    "class offsets": Mechanism({"model.parzen.offset_steps": 0}),
    # A small window, so that these streams' labels overflow it.
    "archive": Mechanism({"model.skim.archive_iterations": 0}, window=100),
    "labels kept of each class": Mechanism({"model.labels.kept_of_each_class": 0}, window=100),
    "concept drift": Mechanism({"drift.suspicion": math.inf, "drift.alarm": math.inf}),
    "extra audits on suspicion": Mechanism({"audits.checks": 0}),
    "savings for a drift": Mechanism({"asking.most_saved": 0}),
    "old labels' return": Mechanism({"model.old_labels.proof": math.inf}),
    "prior shift": Mechanism({"prior_shift.boosts": (0, 0)}),
    "pseudo-labels": Mechanism({"model.close.pseudo_labels": 0}, 0.25),
    "first reads": Mechanism({"model.sample.first_reads": 0}, 0.25),
    "clusters": Mechanism({"model.close.cluster_weight": 0}, 0.25),
    "even class scales": Mechanism({"model.close.evenness": 0}, 0.25),
    "language check": Mechanism({"model.sample.fragment_shares": (1, 2)}, 0.25),
    "novelty": Mechanism({"asking.novelty_power": 0}, 0.25),
}


def changed(parameters: Any, path: str, value: Any) -> Any:
    name, _, rest = path.partition(".")
    return replace(parameters, **{name: changed(getattr(parameters, name), rest, value) if rest else value})


@cache
def trial(folder: Path, stream: str, seed: int) -> Trial:
    if scenario := next((each for each in SCENARIOS if each.name == stream), None):
        return scenario.build(partial(draw, folder, seed), seed)
    return next(each for each in [*BUILT_IN, *streams_in(folder)] if each.name == stream).trial(seed)


def accuracy(folder: Path, seeds: int, mechanism: Mechanism, stream: str) -> float:
    parameters, drift, accuracies = StreamParameters(), DriftParameters(), []
    for path, value in mechanism.without.items():
        if path.startswith("drift."):
            drift = changed(drift, path.removeprefix("drift."), value)
        else:
            parameters = changed(parameters, path, value)
    for each in (trial(folder, stream, seed) for seed in range(seeds)):
        settings = LearnerSettings(
            budget=each.budget, seed=each.seed, close_read=mechanism.close_read, window=mechanism.window
        )
        accuracies.append(
            score(replay(settings, each, vectors(), parameters, ProjectState(drift=drift)), each).accuracy
        )
    return mean(accuracies)


def main() -> None:
    parser = argparse.ArgumentParser("make bench-ablation ARGS=", description=__doc__)
    parser.add_argument(
        "--streams", type=Path, required=True, help=f"a folder with {', '.join(BALANCED[1:] + SKEWED)}"
    )
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=MECHANISMS, default=list(MECHANISMS))
    options, whole, lines = parser.parse_args(), {}, []
    with ProcessPoolExecutor() as processes:

        def measure(mechanism: Mechanism) -> list[float]:
            return list(processes.map(partial(accuracy, options.streams, options.seeds, mechanism), STREAMS))

        for name in options.only:
            mechanism = MECHANISMS[name]
            if mechanism[1:] not in whole:
                whole[mechanism[1:]] = measure(mechanism._replace(without={}))
            pairs = zip(STREAMS, whole[mechanism[1:]], measure(mechanism), strict=True)
            gains = {stream: 100 * (with_it - without) for stream, with_it, without in pairs}
            means = (
                mean(gains[stream] for stream in group) for group in (BALANCED, SKEWED, DRIFTING, STREAMS)
            )
            best = max(gains, key=gains.__getitem__)
            lines.append(
                [
                    name,
                    f"{mechanism.close_read:g}",
                    *(f"{each:+.1f}" for each in means),
                    f"{gains[best]:+.1f}, {best}",
                ]
            )
    print(markdown(["mechanism", "close-read", "balanced", "skewed", "drifting", "mean", "most"], lines))


if __name__ == "__main__":
    main()
