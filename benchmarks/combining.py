"""How well and how fast votes become labels, beside crowd-kit at its defaults."""

import argparse
import csv
import json
import random
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from altext.annotators.combining import combine
from altext.annotators.simulated import simulated_annotators
from altext.labels.state import ProjectState
from altext.messages import Combine, Label

Votes = list[tuple[str, str, str]]
"""Text, annotator and label, in the order given."""
Outcome = tuple[Mapping[str, str | None], float]
"""The labels, and the CPU-seconds that they took."""

POLARITY = {"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"}


def at_once(method: Combine, votes: Votes) -> dict[str, str | None]:
    texts: dict[str, dict[str, str]] = {}
    for text, annotator, label in votes:
        texts.setdefault(text, {})[annotator] = label
    return dict(zip(texts, combine(list(texts.values()), method), strict=True))


def streamed(votes: Votes) -> dict[str, str | None]:
    """As a service takes them: one record at a time, with every label up to date after each."""
    state = ProjectState()
    for text, annotator, label in votes:
        state.add_label(Label(text=text, annotator=annotator, label=label))
        labels = state.labels
    return {state.text(key): label for key, label in labels.items()}


OURS: dict[str, Callable[[Votes], dict[str, str | None]]] = {
    "altext majority": partial(at_once, "majority"),
    "altext Dawid-Skene": partial(at_once, "dawid-skene"),
    "altext Dawid-Skene, vote by vote": streamed,
}


def contend(votes: Votes, peer_python: Path | None) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    for name, method in OURS.items():
        started = time.process_time()
        outcomes[name] = method(votes), time.process_time() - started
    if peer_python:
        command = [peer_python, Path(__file__).with_name("crowd_kit.py")]
        peer = subprocess.run(command, input=json.dumps(votes).encode(), stdout=subprocess.PIPE, check=True)
        outcomes |= json.loads(peer.stdout)
    return outcomes


def real_cases(folder: Path) -> Iterator[tuple[str, Votes, dict[str, str]]]:
    truths = {row["id"]: row["label"] for row in _rows(folder / "reviews.csv")}
    votes = [(row["id"], row["annotator"], row["label"]) for row in _rows(folder / "votes.csv")]
    yield "All votes", votes, truths
    yield "First three", _first(3, votes), truths
    if {*truths.values(), *(label for *_, label in votes)} <= POLARITY.keys():
        votes = [(text, annotator, POLARITY[label]) for text, annotator, label in votes]
        truths = {text: POLARITY[label] for text, label in truths.items()}
        yield "Polarity, all", votes, truths
        yield "Polarity, three", _first(3, votes), truths


def simulated_case(texts: int = 30_000) -> tuple[str, Votes, dict[str, str]]:
    rng, classes, team = random.Random(0), "abcd", simulated_annotators(50, noise=(0, 0.6))
    truths = {str(number): rng.choice(classes) for number in range(texts)}
    votes = [
        (text, each.name, each.answer(text, truth, classes))
        for text, truth in truths.items()
        for each in rng.sample(team, 3)
    ]
    return "Simulated", votes, truths


def _rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def _first(count: int, votes: Votes) -> Votes:
    texts: dict[str, Votes] = {}
    for vote in votes:
        texts.setdefault(vote[0], []).append(vote)
    return [vote for cast in texts.values() for vote in cast[:count]]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.combining", description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="with reviews.csv (id,label), votes.csv (id,annotator,label)"
    )
    parser.add_argument("--crowd-kit", type=Path, metavar="PYTHON", help="an interpreter that has crowd-kit")
    options = parser.parse_args()
    cases = [*real_cases(options.folder), simulated_case()]
    cells: dict[str, list[str]] = {}
    for _, votes, truths in cases:
        for name, (labels, seconds) in contend(votes, options.crowd_kit).items():
            right = sum(label == truths[text] for text, label in labels.items()) / len(labels)
            cells.setdefault(name, []).append(f"{right:.3f} in {seconds * 1000:,.0f} ms")
    print("| |", " | ".join(f"{name} ({len(votes):,})" for name, votes, _ in cases), "|")
    print("|---|" + "---:|" * len(cases))
    for name, row in cells.items():
        print(f"| {name} |", " | ".join(row), "|")


if __name__ == "__main__":
    main()
