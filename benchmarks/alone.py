"""Measurements of altext that have no peer beside them. Name some parts to run only those."""

import random
import resource
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import mean
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from altext import TextClassifier
from altext.settings import LearnerSettings
from altext.simulation.replay import simulate
from altext.sources import Row
from altext.stream.learner import Decisions
from altext.text.encoder import TextEncoder
from benchmarks.ours import replay, text_model
from benchmarks.runner import vectors
from benchmarks.scores import score
from benchmarks.service import on_kafka
from benchmarks.streams import SPEED_STREAM, labelled_rows

SEEDS = 8
LONG_STREAM, SPAN = 250_000, 25_000


def names() -> None:
    """What class names are worth with no labels, and what useless or misleading ones cost."""
    trials = [SPEED_STREAM.trial(seed) for seed in range(SEEDS)]
    classes = trials[0].classes
    cases: dict[str, dict[str, Any]] = {
        "no names": {},
        "true names": {"classes": classes},
        "0 and 1": {"classes": classes, "class_descriptions": dict(zip(classes, "01", strict=True))},
        "swapped names": {
            "classes": classes,
            "class_descriptions": dict(zip(classes, classes[::-1], strict=True)),
        },
        "true names, no labels": {"classes": classes, "budget": 0, "warm_up": 0},
    }
    for case, options in cases.items():
        for share in (0, 0.25, 1):
            chosen: dict[str, Any] = {"budget": SPEED_STREAM.budget, "close_read": share} | options
            outcomes = ((replay(LearnerSettings(**chosen, seed=t.seed), t, vectors()), t) for t in trials)
            print(f"{case}, close-read {share}: {mean(score(*each).accuracy for each in outcomes):.3f}")


def many_labels() -> None:
    """20,000 labels, far past the window, beside a linear SVM; both are tested on the other 5,000."""
    rows = labelled_rows("imdb")
    texts, labels = [row.text for row in rows], np.array([row.label for row in rows])
    for pairs in (1, 2):
        svm = make_pipeline(TfidfVectorizer(ngram_range=(1, pairs), sublinear_tf=True), LinearSVC())
        accuracy = svm.fit(texts[:20_000], labels[:20_000]).score(texts[20_000:], labels[20_000:])
        print(f"linear SVM on TF-IDF, n-grams up to {pairs}: {accuracy:.3f}")
    for count in (1000, 5000, 20_000):
        classifier = TextClassifier(close_read=0).fit(texts[:count], labels[:count])
        predicted = classifier.predict(texts[20_000:])
        print(f"skim reader, {count:,} labels: {np.mean(labels[20_000:] == predicted):.3f}")


def spliced_reviews(rows: list[Row], count: int) -> Iterator[Row]:
    """More distinct reviews than IMDB has: half of one, then half of another of the same class."""
    rng, by_label = (
        random.Random(0),
        {label: [r for r in rows if r.label == label] for label in {r.label for r in rows}},
    )
    for _ in range(count):
        first = rng.choice(rows)
        second = rng.choice(by_label[first.label]).text
        yield first._replace(text=first.text[: len(first.text) // 2] + second[len(second) // 2 :])


def long_stream() -> None:
    """Whether speed and memory hold over a quarter of a million reviews, at the default budget."""
    seen = span_seen = 0
    span_started = batch_started = longest = 0.0

    def note(rows: Sequence[Row], decisions: Decisions) -> None:
        nonlocal seen, span_seen, span_started, batch_started, longest
        now, seen = time.process_time(), seen + len(rows)
        longest, batch_started = max(longest, now - (batch_started or now)), now
        span_started = span_started or now
        if seen // SPAN > span_seen // SPAN or seen == LONG_STREAM:
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            rate = (seen - span_seen) / (now - span_started)
            print(
                f"up to {seen:,}: {rate:,.0f} a CPU-second, slowest batch {longest:.2f} s, {megabytes:.0f} MB"
            )
            span_seen, span_started, longest = seen, now, 0.0

    rows = spliced_reviews(labelled_rows("imdb"), LONG_STREAM)
    simulate(TextEncoder(text_model()), LearnerSettings(close_read=0), rows, on_batch=note)


PARTS = {"names": names, "many-labels": many_labels, "long-stream": long_stream, "kafka": on_kafka}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        print(f"\n{part}: {PARTS[part].__doc__}", flush=True)
        # A process for each part, so that one's memory is not counted against the next.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(PARTS[part]).result()
