"""Run altext and its peers on the same streams, in the same order, under the same label cap."""

import argparse
import sys
from pathlib import Path
from statistics import median

from altext.errors import AltextError
from benchmarks import report
from benchmarks.ours import OURS
from benchmarks.peers import PEERS
from benchmarks.runner import WORK, outcome_of
from benchmarks.scores import mean_score, score
from benchmarks.streams import BUILT_IN, MANY_CLASSES, SPEED_STREAM, Stream, streams_in

SLOW_PEERS = ("textbook", "sentence-transformers")
TIMED_RUNS = 3


def measure_accuracy(names: list[str], streams: list[Stream], seeds: int) -> report.Scores:
    scores: report.Scores = {name: {} for name in names}
    for stream in streams:
        trials = [stream.trial(seed) for seed in range(seeds)]
        # With many classes, the textbook strategy takes over a tenth of a second for each review.
        many_classes = len(trials[0].classes) > MANY_CLASSES
        for name in names:
            if not (stream.long and name in SLOW_PEERS) and not (many_classes and name == "textbook"):
                print(f"Scoring {name} on {stream.name}", file=sys.stderr)
                # The textbook loop is slow, and guesses no better under one seed than another.
                own = trials[:1] if name == "textbook" else trials
                scores[name][stream.name] = mean_score([score(outcome_of(name, t), t) for t in own])
    return scores


def measure_speed(names: list[str], streams: list[Stream]) -> report.Rates:
    """The median of a few runs, taken in turns so that a busy spell slows everyone alike."""
    runs: dict[str, dict[str, list[float]]] = {name: {} for name in names if "," not in name}
    for stream in streams:
        for seed in range(TIMED_RUNS):
            trial = stream.trial(seed)
            for name, rates in runs.items():
                slow = name in SLOW_PEERS or (name in OURS and OURS[name].close_read > 0)
                if not (slow and (seed or stream.long)):
                    print(f"Timing {name} on {stream.name}", file=sys.stderr)
                    seconds = outcome_of(name, trial, timed=True).cpu_seconds
                    rates.setdefault(stream.name, []).append(len(trial.texts) / seconds)
    return {name: {stream: median(each) for stream, each in rates.items()} for name, rates in runs.items()}


def main() -> None:
    parser = argparse.ArgumentParser("make bench ARGS=", description=__doc__)
    parser.add_argument("--streams", type=Path, help="a folder of text,label files (.csv or .csv.gz)")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=[*PEERS, *OURS], help="these contenders alone")
    parser.add_argument("--no-timing", action="store_true", help="for a machine that is busy with other work")
    options = parser.parse_args()
    names = options.only or [*PEERS, *OURS]
    streams = BUILT_IN + (streams_in(options.streams) if options.streams else [])
    timed = [] if options.no_timing else [stream for stream in BUILT_IN if stream.timed]

    scores = measure_accuracy(names, streams, options.seeds)
    rates = measure_speed(names, timed)
    stream_names = [stream.name for stream in streams]
    print(report.table(scores, rates, stream_names, [stream.name for stream in timed]))
    report.draw_labels(scores, stream_names, WORK / "accuracy-by-labels.png")
    if timed:
        report.draw_speed(scores, rates, SPEED_STREAM.name, WORK / "accuracy-by-speed.png")
    print(f"The charts are in {WORK}", file=sys.stderr)


try:
    main()
except AltextError as error:
    sys.exit(str(error))
