"""The web page: how soon the next card appears, and how quick it stays for a team on a large project."""

import argparse
import http.client
import json
import random
import re
import resource
import shutil
import signal
import statistics
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from altext.messages import Label, PredictionRecord, Query
from altext.text.identity import text_id
from altext_services.bus.contract import Outgoing, Topic
from altext_services.project.index.index import index_folder
from benchmarks.recovery import connected, kafka, reviews, write
from benchmarks.streams import labelled_rows
from chaos.processes import ALTEXT

PROJECT, PEOPLE, PENDING, SCORED = "large", 20, 2000, 400
LONGEST_WAIT_SECONDS = 3600
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# From the key's event to the frame after the one that has the next card, and to the word "Saved".
TIMING = """() => new Promise((resolve) => addEventListener("keydown", ({timeStamp}) => {
  const card = document.querySelector(".card"), before = card.dataset.id, times = {};
  const note = (name) => setTimeout(() => {
    times[name] ??= performance.now() - timeStamp;
    if (times.card && times.saved) resolve(times);
  });
  (function look() {
    requestAnimationFrame(() => {
      if (card.dataset.id && card.dataset.id !== before) note("card");
      if (document.querySelector(".status").dataset.state === "saved") note("saved");
      if (!times.card || !times.saved) look();
    });
  })();
}, {once: true, capture: true}))"""


class Client:
    """One browser's connection, and how long each kind of request has taken on it."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    def ask(self, path: str, body: object = None, *, patient: bool = False, **parameters: object) -> Any:
        method, started = "GET" if body is None else "POST", time.perf_counter()
        data = None if body is None else json.dumps(body).encode()
        address = f"/api/{path}?{urlencode(parameters)}"
        self._connection.request(method, address, data, {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        answer = json.load(response)
        if response.status != 200 and not (patient and response.status == 503):
            raise SystemExit(f"{method} {address}: {answer}")
        self.seconds[f"{method} {path}"].append(time.perf_counter() - started)
        return answer


@contextmanager
def served(folder: Path, *arguments: str) -> Iterator[int]:
    command = [*ALTEXT, *arguments, "--port=0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            said = (re.search(r"is at http://127.0.0.1:(\d+)", line) for line in process.stderr)
            port = int(next(filter(None, said))[1])
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield port
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait()


def spread(name: str, seconds: list[float]) -> None:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    median, high, most = (f"{1000 * each:,.0f}" for each in (cuts[49], cuts[94], max(seconds)))
    print(f"| {name} | {len(seconds):,} | {median} | {high} | {most} |", flush=True)


def heading() -> None:
    print("\n| | Count | Median, ms | 95%, ms | Slowest, ms |\n|---|---:|---:|---:|---:|")


def cards(folder: Path, bus: str, options: argparse.Namespace) -> None:
    """One person labels a built-in source in Chromium, and gives its true labels."""
    from playwright.sync_api import sync_playwright

    rows = labelled_rows(options.source)
    truth, classes = {text_id(row.text): row.label for row in rows}, ["negative", "positive"]
    command = ("label", options.source, f"--bus={bus}", f"--classes={','.join(classes)}", "--no-browser")
    with served(folder, *command) as port, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.set_default_timeout(120_000)
        page.goto(f"http://127.0.0.1:{port}/")
        page.get_by_label("Your name").fill("benchmark")
        page.keyboard.press("Enter")
        page.locator(".card .text").wait_for()
        times, seen = [], set()
        for _ in range(options.cards):
            page.wait_for_timeout(1000 * options.pause)
            seen.add(key := str(page.locator(".card").get_attribute("data-id")))
            page.evaluate(f"void (window.timing = ({TIMING})())")
            page.keyboard.press(str(classes.index(str(truth[key])) + 1))
            times.append(page.evaluate("window.timing"))
        heading()
        spread("Key to next card", [each["card"] / 1000 for each in times])
        spread("Key to saved", [each["saved"] / 1000 for each in times])
        client, rest = Client(port), [row for row in rows if text_id(row.text) not in seen][:SCORED]
        made = [
            verdict["label"]
            for start in range(0, SCORED, 100)
            for verdict in client.ask("classify", {"texts": [row.text for row in rest[start:][:100]]})[
                "predictions"
            ]
        ]
        accuracy = statistics.mean(label == row.label for label, row in zip(made, rest, strict=True))
        figures = client.ask("dashboard")
        print(f"\nAfter {options.cards} labels: accuracy {accuracy:.3f} on {SCORED} other reviews.")
        print(f"The dashboard said {figures['accuracy']}, with {len(figures['drifts'])} drifts.")


def fill(bus: str, options: argparse.Namespace) -> None:
    """As a learner with a budget of 0.1 would have left the log."""
    rows, answered = labelled_rows(options.source), options.reviews // 10

    def predictions() -> Iterator[Outgoing]:
        for number, row in enumerate(islice(cycle(rows), options.reviews)):
            odds = {str(row.label): 0.9}
            made = PredictionRecord(
                id=f"{number % 4}-{number // 4}",
                label=row.label,
                probabilities=odds,
                queried=False,
                meta=None,
            )
            yield Outgoing(Topic.PREDICTIONS, number % 4, made.encode())

    def queries() -> Iterator[Outgoing]:
        for number, row in enumerate(islice(cycle(rows), answered + PENDING)):
            key = text_id(text := f"{row.text} {number}")
            asked = Query(
                id=key,
                review=str(number),
                text=text,
                reason="strategy" if number % 10 else "audit",
                label=row.label,
                probabilities={str(row.label): 0.5},
            )
            yield Outgoing(Topic.QUERIES, 0, asked.encode())
            if number < answered:
                word = Label(id=key, label=row.label, annotator=f"person {number % PEOPLE}")
                yield Outgoing(Topic.LABELS, 0, word.encode())

    with connected(bus, PROJECT) as log:
        if not any(log.ends(Topic.REVIEWS).values()):
            write(log, chain(reviews(options.source, options.reviews), predictions(), queries()))


def person(port: int, number: int, words: list[str], options: argparse.Namespace) -> Client:
    """Labels at a steady pace, as the page does it, and looks at another page after every third card."""
    client, rng, name = Client(port), random.Random(number), f"person {number}"
    for turn in range(round(options.seconds / options.pause)):
        time.sleep(rng.uniform(0, 2 * options.pause))
        for card in client.ask("queries/claim", {"annotator": name, "holder": name})["queries"]:
            word = {"id": card["id"], "annotator": name, "label": rng.choice(["negative", "positive"])}
            client.ask("labels", {"labels": [word]})
        client.ask("project")
        match (turn + number) % 12:
            case 0:
                client.ask("search", q=" ".join(rng.choices(words, k=rng.randint(1, 2))))
            case 3:
                client.ask("dashboard")
            case 6:
                client.ask("labels", annotator=name)
            case 9:
                client.ask("predictions", id=f"0-{rng.randrange(options.reviews // 4)}")
    return client


def time_status(bus: str, when: str) -> None:
    started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(
        [*ALTEXT, "status", f"--bus={bus}", f"--project={PROJECT}"], check=True, capture_output=True
    )
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"altext status, {when}: {time.perf_counter() - started:.2f} s, {cpu:.2f} s of CPU", flush=True)


def team(folder: Path, bus: str, options: argparse.Namespace) -> None:
    fill(bus, options)
    # Drawn as they occur, so the commonest words are searched for most.
    words = re.findall("[a-z]+", " ".join(row.text for row in labelled_rows(options.source)[:500]))
    with served(folder, "web", f"--bus={bus}", f"--project={PROJECT}") as port:
        client, started = Client(port), time.monotonic()
        while (now := client.ask("project", patient=True)).get("indexing", True) or now[
            "reviews"
        ] < options.reviews:
            if time.monotonic() > started + LONGEST_WAIT_SECONDS:
                raise SystemExit(f"The index did not catch up: {now}")
            time.sleep(0.5)
        print(
            f"Indexed {now['reviews']:,} reviews and {now['labels']:,} labels "
            f"in {time.monotonic() - started:.0f} s"
        )
        with ThreadPoolExecutor(PEOPLE) as threads:
            people = list(threads.map(lambda number: person(port, number, words, options), range(PEOPLE)))
        time_status(bus, "beside the page")
    time_status(bus, "alone")
    with connected(bus, PROJECT) as log:
        write(log, iter([Outgoing(Topic.LABELS, 0, Label(text="One more", label="positive").encode())]))
    time_status(bus, "alone, after a new label")
    heading()
    for request in sorted({request for each in people for request in each.seconds}):
        spread(request, [seconds for each in people for seconds in each.seconds[request]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["cards", "team"])
    parser.add_argument("--kafka", action="store_true", help="use a local broker, not the embedded log")
    parser.add_argument("--source", choices=["imdb", "rotten-tomatoes"])
    parser.add_argument("--pause", type=float, default=1, help="seconds that a person takes for a card")
    parser.add_argument("--cards", type=int, default=100)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=30, help="how long the team works")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep the embedded log for the next run"
    )
    options = parser.parse_args()
    options.source = options.source or ("imdb" if options.trial == "cards" else "rotten-tomatoes")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="altext-web-")))
        bus = (
            stack.enter_context(kafka(folder))
            if options.kafka
            else str((options.keep or folder / "bus").resolve())
        )
        if options.kafka:
            stack.callback(shutil.rmtree, index_folder(bus), ignore_errors=True)
        (cards if options.trial == "cards" else team)(folder, bus, options)


if __name__ == "__main__":
    main()
