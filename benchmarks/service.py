"""The learner service on a real Kafka broker, through the installed command."""

import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from altext.messages import PredictionRecord, Review
from altext_services.bus import open_bus
from altext_services.bus.contract import STALL_SECONDS, Topic
from altext_services.options import BusOptions
from local_kafka.broker import free_port, loopback_settings, running_broker

ALTEXT = str(Path(sys.executable).with_name("altext"))


def altext(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([ALTEXT, *arguments], capture_output=True, text=True, check=True)


@contextmanager
def serving(*arguments: str, ready: str = "is ready") -> Iterator[None]:
    with subprocess.Popen([ALTEXT, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any(ready in line for line in process.stderr or ()):
                raise SystemExit(f"altext {arguments[0]} did not start.")
            yield
        finally:
            process.terminate()
            process.communicate()


def backlog_rate(bus: str, budget: str) -> None:
    """The learner waits for each batch's labels, so that it does all the learning that `simulate` does."""
    where, how = (
        ["--bus", bus, "--project", f"rate-{budget.replace('.', '')}"],
        ["--close-read", "0", "--budget", budget],
    )
    altext("produce", "imdb", *where)
    with serving("oracle", *where):
        log = altext("learn", *where, *how, "--wait-for-labels", "--exit-when-idle", "2").stderr
    served = float(re.findall(r"(\d+) for each CPU-second", log)[-1])
    simulated = json.loads(altext("simulate", "imdb", *how, "--json").stdout)["reviews_per_cpu_second"]
    print(f"budget {budget}: {served:,.0f} a CPU-second, {served / simulated:.0%} of {simulated:,.0f}")


def latency(bus: str, rate: int, reviews: int) -> None:
    """From the moment that a review is sent to the moment that a reader has its committed prediction."""
    project = "latency"
    where = ["--bus", bus, "--project", project]
    predicted: dict[str, float] = {}
    with (
        serving("oracle", *where),
        serving("learn", *where, "--close-read", "0"),
        closing(open_bus(BusOptions(bus=bus, project=project), threading.Event())) as log,
        closing(log.reader(Topic.PREDICTIONS)) as predictions,
        ThreadPoolExecutor() as threads,
    ):
        producer = threads.submit(
            altext, "produce", "imdb", *where, "--rate", str(rate), "--limit", str(reviews)
        )
        while len(predicted) < reviews:
            records = predictions.read(timeout=STALL_SECONDS)
            if not records:
                producer.result()
                raise SystemExit(f"Only {len(predicted)} of {reviews} reviews were predicted.")
            predicted |= dict.fromkeys(
                (PredictionRecord.decode(each.value).id for each in records), time.time()
            )
        sent = {str(Review.decode(each.value).id): each.time for each in log.records(Topic.REVIEWS)}
    half, most, worst = 1000 * np.percentile([predicted[id] - sent[id] for id in sent], [50, 99, 100])
    print(f"{rate} a second: median {half:.0f} ms, 99% {most:.0f} ms, worst {worst:.0f} ms")


def on_kafka() -> None:
    """The service's rate beside simulate's, and the time from review to prediction."""
    port = free_port()
    with TemporaryDirectory() as folder, running_broker(Path(folder), port, loopback_settings(port)):
        bus = f"kafka://127.0.0.1:{port}"
        for budget in ("0.02", "0.1"):
            backlog_rate(bus, budget)
        latency(bus, rate=100, reviews=12_000)
