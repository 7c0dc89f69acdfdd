"""Pool strategies side by side, and the cost of a pool job: python -m benchmarks.pool strategies|speed"""

import argparse
import json
import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from altext.labels.state import ProjectState
from altext.messages import Label, Message, Review
from altext.model.trainer import Trainer
from altext.pool import STRATEGIES
from altext.pool.rounds import PoolRounds
from altext.settings import LearnerSettings
from altext.sources import Row
from altext.text.documents import LARGEST_BATCH
from altext.text.encoder import TextEncoder
from altext.text.model import TextModel
from altext_services.bus import open_bus
from altext_services.bus.contract import Outgoing, Topic, Transaction
from altext_services.options import BusOptions
from benchmarks.ours import text_model
from benchmarks.streams import labelled_rows, streams_in

POOL, TEST = 2500, 1500
BATCH, ROUNDS = 25, 6
LABELS = 500
ALTEXT = str(Path(sys.executable).with_name("altext"))


def mean_accuracy(model: TextModel, rows: Sequence[Row], strategy: str, seed: int) -> float:
    """On held-out reviews, over the rounds after the first. Each strategy starts from the same batch."""
    rows = random.Random(seed).sample(rows[: POOL + TEST], POOL + TEST)
    pool, test = rows[:POOL], rows[POOL:]
    rounds = PoolRounds(model, LearnerSettings(close_read=0, seed=seed), [row.text for row in pool], strategy)
    rounds.teach({row: pool[row].label for row in range(BATCH)})
    accuracies = []
    for _ in range(ROUNDS - 1):
        rounds.teach({row: pool[row].label for row in rounds.pick(BATCH)})
        predicted = rounds.predictor().predict([row.text for row in test]).labels
        accuracies.append(np.mean([label == row.label for label, row in zip(predicted, test, strict=True)]))
    return float(np.mean(accuracies))


def compare(sources: dict[str, str], strategies: Sequence[str], seeds: int) -> None:
    model = text_model()
    print(f"| strategy | {' | '.join(sources)} | mean | gain over random |\n|{'---|' * (len(sources) + 3)}")
    chance = None
    for strategy in dict.fromkeys(["random", *strategies]):
        runs = np.array(
            [
                [mean_accuracy(model, labelled_rows(source), strategy, seed) for seed in range(seeds)]
                for source in sources.values()
            ]
        )
        chance = runs if chance is None else chance
        gains = runs - chance
        # The sources are fixed, so only the seeds within each are a matter of chance.
        error = np.sqrt(gains.var(axis=1, ddof=1).sum() / seeds) / len(sources)
        cells = " | ".join(f"{value:.3f}" for value in [*runs.mean(axis=1), runs.mean()])
        print(f"| {strategy} | {cells} | {gains.mean():+.3f} ± {error:.3f} |", flush=True)


def spliced(rows: Sequence[Row]) -> Iterator[str]:
    """Any number of distinct reviews of a source's usual length: half of one, and half of another."""
    rng = random.Random(0)
    while True:
        first, second = (row.text for row in rng.sample(rows, 2))
        yield first[: len(first) // 2] + second[len(second) // 2 :]


def fill(folder: Path, rows: Sequence[Row], reviews: int) -> None:
    with closing(open_bus(BusOptions(bus=str(folder)), threading.Event())) as bus:
        writer, texts = bus.writer("benchmark"), spliced(rows)

        def write(topic: Topic, partition: int, messages: Iterator[Message]) -> None:
            bus.commit(Transaction(writer, [Outgoing(topic, partition, m.encode()) for m in messages], b"{}"))

        write(Topic.LABELS, 0, (Label(text=row.text, label=row.label) for row in rows[:LABELS]))
        for number in range(reviews // 1000):
            write(Topic.REVIEWS, number % 4, (Review(text=text) for text in islice(texts, 1000)))


def cost(*arguments: object) -> tuple[float, float, str]:
    """A command's CPU-seconds, peak megabytes and output."""
    # A child's peak counts that of the process that it was forked from, so a small one starts it.
    timer = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", timer, ALTEXT, *map(str, arguments)]
    *output, used = subprocess.check_output(command, text=True).splitlines()
    seconds, megabytes = map(float, used.split())
    return seconds, megabytes, "".join(output)


def skimming_seconds(rows: Sequence[Row], reviews: int) -> tuple[float, float]:
    """On texts in memory, with no bus, fit or start-up: to find their features, and to predict them too."""
    encoder, state, texts = TextEncoder(text_model()), ProjectState(), spliced(rows)
    state.add_answers([(row.text, row.label) for row in rows[:LABELS]])
    trainer = Trainer(encoder, LearnerSettings(close_read=0))
    trainer.resample(list(islice(texts, 5000)))
    works = encoder.skim, trainer.model(state).probabilities
    seconds = [0.0, 0.0]
    for _ in range(reviews // LARGEST_BATCH):
        for number, work in enumerate(works):
            part, started = list(islice(texts, LARGEST_BATCH)), time.process_time()
            work(part)
            seconds[number] += time.process_time() - started
    return seconds[0], seconds[1]


def speed(source: str, reviews: int, strategies: Sequence[str], learner: bool) -> None:
    rows = labelled_rows(source)
    print(f"{reviews:,} reviews spliced from {source}, and {LABELS} labels\n")
    print("| what | CPU-seconds | peak MB |\n|---|---|---|")
    features, skimming = skimming_seconds(rows, reviews)
    print(f"| features alone, in memory | {features:.1f} | |\n| skimming, in memory | {skimming:.1f} | |")
    with TemporaryDirectory() as folder:
        empty, full = Path(folder, "empty"), Path(folder, "full")
        fill(empty, [], 0)
        fill(full, rows, reviews)
        print("| `altext pool` on an empty project | {:.1f} | {:.0f} |".format(*cost("pool", "--bus", empty)))
        for strategy in strategies:
            *used, output = cost("pool", "--bus", full, "--batch", 100, "--strategy", strategy, "--json")
            if json.loads(output)["queries"] != 100:
                raise SystemExit(f"The job did not ask about 100 reviews: {output}")
            print("| `altext pool --strategy {}` | {:.1f} | {:.0f} |".format(strategy, *used), flush=True)
        if learner:
            skimmed = cost("learn", "--bus", full, "--close-read", 0, "--budget", 0, "--exit-when-idle", 0.1)
            print("| `altext learn --close-read 0 --budget 0` | {:.1f} | {:.0f} |".format(*skimmed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["strategies", "speed"])
    parser.add_argument("--only", nargs="+", metavar="STRATEGY")
    parser.add_argument("--streams", type=Path, help="strategies: a folder of further CSV files")
    parser.add_argument("--seeds", type=int, default=2, help="strategies: two or more")
    parser.add_argument("--source", default="imdb", help="speed: where the reviews come from")
    parser.add_argument("--reviews", type=int, default=100_000, help="speed: in whole thousands")
    parser.add_argument("--no-learner", action="store_true", help="speed: leave out the learner's pass")
    arguments = parser.parse_args()
    if arguments.what == "speed":
        speed(arguments.source, arguments.reviews, arguments.only or ["default"], not arguments.no_learner)
        return
    sources = {name: name for name in ("imdb", "rotten-tomatoes")}
    if arguments.streams:
        sources |= {stream.name: stream.source for stream in streams_in(arguments.streams)}
    compare(sources, arguments.only or list(STRATEGIES), arguments.seeds)


if __name__ == "__main__":
    main()
