"""Seconds for each feature through each interface, start-up included, on a small and a large input.

Everything is skimmed, so that the transformer's time hides no other cost.
"""

import argparse
import csv
import json
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

import altext as library
from benchmarks.report import markdown
from benchmarks.service import altext, serving
from local_kafka.broker import free_port, loopback_settings, running_broker

SKIM = ("--close-read", "0")
FILE = "reviews.csv"
PAGE = 1000

Pairs = list[tuple[str, str]]
Steps = Iterator[tuple[str, Callable[[], Any]]]


def spliced(source: str, label_column: str | None, count: int) -> Pairs:
    """Any number of distinct reviews, each joined from two of one class."""
    rows = [row for row in library.read_source(source, label_column=label_column) if row.label]
    by_class, chance = defaultdict(list), random.Random(0)
    for row in rows:
        by_class[row.label].append(row.text)
    firsts = chance.choices(rows, k=count)
    return [(f"{row.text} {chance.choice(by_class[row.label])}", str(row.label)) for row in firsts]


def without_a_bus(pairs: Pairs) -> Steps:
    skim = {"use": "ours", "settings": {"close_read": 0}}
    study = {"source": FILE, "mode": "stream", "seeds": 1, "arms": [{"classifier": "skim"}]}
    Path("study.yaml").write_text(json.dumps(study | {"classifiers": {"skim": skim}}))
    yield "--help", partial(altext, "--help")
    yield "inspect", partial(altext, "inspect", FILE)
    yield "simulate", partial(altext, "simulate", FILE, *SKIM)
    yield "study, one arm", partial(altext, "study", "study.yaml")


def on_a_bus(bus: str, pairs: Pairs) -> Steps:
    where = "--bus", bus, "--project", f"size-{len(pairs)}"
    yield "produce", partial(altext, "produce", FILE, "--bus", bus, "--project", f"sent-{len(pairs)}")
    yield "run", partial(altext, "run", FILE, *SKIM, *where)
    yield "status, first", partial(altext, "status", *where)
    yield "status, again", partial(altext, "status", *where)
    yield "export labels", partial(altext, "export", "labels", "labels.csv", *where)
    yield "export predictions", partial(altext, "export", "predictions", "predictions.csv", *where)
    yield "export model", partial(altext, "export", "model", "model.altext", *where)
    yield "pool --batch 100", partial(altext, "pool", "--batch", "100", *SKIM, *where)


def from_a_model(pairs: Pairs) -> Steps:
    yield "predict", partial(altext, "predict", "model.altext", FILE, "--out", "predicted.csv")


def in_python(pairs: Pairs) -> Steps:
    truth, texts = dict(pairs), [text for text, _ in pairs]
    learner = library.Learner(close_read=0)

    def stream() -> None:
        for start in range(0, len(texts), 100):
            learner.read(texts[start : start + 100])
            learner.teach({text: truth[text] for text in learner.queries})

    yield "Learner.read and teach", stream
    yield "Learner.save", partial(learner.save, "learner.altext")
    yield "Model.load and predict", lambda: library.Model.load("learner.altext").predict(texts)
    tenth = pairs[: len(pairs) // 10]
    yield (
        "TextClassifier.fit, on a tenth",
        partial(library.TextClassifier(close_read=0).fit, *zip(*tenth, strict=True)),
    )


@contextmanager
def web_api(*where: str) -> Iterator[Callable[..., Any]]:
    port = free_port()
    with (
        serving("learn", *SKIM, *where),
        serving("web", "--port", str(port), *where, ready="is at"),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}/api/", timeout=600, trust_env=False) as client,
    ):

        def call(path: str, body: object = None, **query: Any) -> Any:
            while (
                answer := client.request("POST" if body else "GET", path, json=body, params=query)
            ).status_code == 503:
                time.sleep(0.1)
            return answer.raise_for_status().json()

        yield call


def over_http(pairs: Pairs) -> Steps:
    truth = dict(pairs)
    with web_api("--bus", "http-bus") as call:

        def submit() -> None:
            for start in range(0, len(pairs), PAGE):
                call("reviews", {"reviews": [{"text": text} for text, _ in pairs[start : start + PAGE]]})

        def fetch() -> None:
            count, after = 0, ""
            while count < len(pairs):
                page = call("predictions", wait=10, limit=PAGE, after=after)
                count, after = count + len(page["predictions"]), page["next"]

        def label() -> None:
            queries = call("queries/claim", {"annotator": "script", "count": 100})["queries"]
            labels = [{"id": q["id"], "label": truth[q["text"]], "annotator": "script"} for q in queries]
            call("labels", {"labels": labels})

        yield "submit the reviews", submit
        yield "get every prediction", fetch
        yield "claim and answer up to 100 queries", label
        yield "dashboard", partial(call, "dashboard")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.interfaces", description=__doc__)
    parser.add_argument("source", help="a labelled file on which nothing was tuned")
    parser.add_argument("--label-column")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000])
    options = parser.parse_args()
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    port = free_port()
    with TemporaryDirectory() as kafka, running_broker(Path(kafka), port, loopback_settings(port)):
        interfaces: list[tuple[str, Callable[[Pairs], Steps]]] = [
            ("command", without_a_bus),
            ("command, SQLite", partial(on_a_bus, "bus")),
            ("command, Kafka", partial(on_a_bus, f"kafka://127.0.0.1:{port}")),
            ("command", from_a_model),
            ("Python", in_python),
            ("HTTP", over_http),
        ]
        for size in options.sizes:
            pairs = spliced(options.source, options.label_column, size)
            with TemporaryDirectory() as folder, chdir(folder):
                with Path(FILE).open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows([("text", "label"), *pairs])
                for interface, steps in interfaces:
                    for feature, step in steps(pairs):
                        started = time.perf_counter()
                        step()
                        cells[interface, feature].append(f"{time.perf_counter() - started:.2f}")
                        print(size, interface, feature, cells[interface, feature][-1], file=sys.stderr)
    header = ["interface", "feature", *(f"{size:,} reviews" for size in options.sizes)]
    print(markdown(header, [[*names, *seconds] for names, seconds in cells.items()], text_columns=2))


if __name__ == "__main__":
    main()
