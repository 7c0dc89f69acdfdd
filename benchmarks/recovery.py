"""How long a killed learner takes to predict again, and what a second learner adds."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from altext.messages import Label, Query, Review
from altext.text.cache import cache_folder
from altext.text.identity import text_id
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, Outgoing, Topic, Transaction
from altext_services.options import BusOptions
from benchmarks.streams import labelled_rows
from chaos.processes import ALTEXT, Service, wait_until
from local_kafka.broker import free_port, loopback_settings, running_broker

REVIEWS, LABELS = 1_000_000, 10_000
BACKLOGS = {"0": 200_000, "0.25": 8000}


@contextmanager
def connected(bus: str, project: str) -> Iterator[Bus]:
    with closing(open_bus(BusOptions(bus=bus, project=project), threading.Event())) as log:
        yield log


@contextmanager
def kafka(folder: Path) -> Iterator[str]:
    port = free_port()
    with running_broker(folder / "kafka", port, loopback_settings(port)):
        yield f"kafka://127.0.0.1:{port}"


def write(log: Bus, records: Iterator[Outgoing]) -> None:
    with closing(log.writer("benchmark")) as writer:
        while batch := list(islice(records, 2000)):
            log.commit(Transaction(writer, batch, b"{}"))


def reviews() -> Iterator[Outgoing]:
    """IMDB over and over, each text made distinct."""
    for number, row in enumerate(cycle(labelled_rows("imdb"))):
        yield Outgoing(Topic.REVIEWS, number % 4, Review(text=f"{row.text} {number}").encode())


def answered_queries(how_many: int) -> Iterator[Outgoing]:
    for row in labelled_rows("imdb")[:how_many]:
        key = text_id(row.text)
        query = Query(id=key, review=row.id, text=row.text, reason="strategy", label=None, probabilities={})
        yield Outgoing(Topic.QUERIES, 0, query.encode())
        yield Outgoing(Topic.LABELS, 0, Label(id=key, label=row.label).encode())


def learner(bus: str, project: str, folder: Path) -> Service:
    return Service("learner", (*ALTEXT, "learn", f"--bus={bus}", f"--project={project}"), folder)


def predicted(learners: list[Service]) -> float:
    return sum(each.metric("altext_reviews_total") or 0 for each in learners)


def restart_on(bus: str, folder: Path) -> None:
    stream, service = reviews(), learner(bus, "long", folder)
    with connected(bus, "long") as log, ExitStack() as stack:
        write(log, answered_queries(LABELS))
        write(log, islice(stream, REVIEWS))
        service.start("--close-read=0", "--budget=0")
        stack.callback(service.kill)
        wait_until(lambda: predicted([service]) == REVIEWS, "a million predictions", every=1)
        for cache in ("cold", "kept", "deleted", "corrupt"):
            service.kill()
            for file in (cache_folder() / "vectors").glob("*.sqlite*"):
                if cache == "deleted":
                    file.unlink()
                elif cache == "corrupt":
                    file.write_bytes(os.urandom(100_000))
            started = time.monotonic()
            service.start()
            write(log, islice(stream, 4))
            wait_until(lambda: predicted([service]), "a prediction")
            seconds = time.monotonic() - started
            print(f"  vectors {cache}: {seconds:.1f} s, load {os.getloadavg()[0]:.1f}", flush=True)
            # Time to read some labelled reviews closely, so that the cache has something to lose.
            time.sleep(10)


def restart(folder: Path) -> None:
    """From the kill to the successor's first prediction, behind a million reviews and 10,000 labels."""
    # The vectors that are damaged here must not be the user's own.
    own = folder / "cache"
    own.mkdir()
    for model in cache_folder().glob("model-*"):
        (own / model.name).symlink_to(model)
    os.environ["ALTEXT_CACHE"] = str(own)
    print("SQLite")
    restart_on(str(folder / "bus"), folder)
    print("Kafka")
    with kafka(folder) as bus:
        restart_on(bus, folder)


def replicas(folder: Path) -> None:
    """Reviews a second from a backlog on Kafka, with 1,000 labels and each learner on one core."""
    cores = sorted(os.sched_getaffinity(0))
    with kafka(folder) as bus:
        for share, backlog in BACKLOGS.items():
            for size in (1, 2):
                project = f"replicas-{share}-{size}"
                learners = [learner(bus, project, folder) for _ in range(size)]
                with connected(bus, project) as log, ExitStack() as stack:
                    write(log, answered_queries(1000))
                    write(log, islice(reviews(), backlog))
                    for core, service in zip(cores, learners, strict=False):
                        os.sched_setaffinity(0, {core})
                        service.start(f"--close-read={share}")
                        stack.callback(service.stop)
                    os.sched_setaffinity(0, cores)
                    rate = middle_rate(learners, backlog)
                print(
                    f"  close-read {share}, {size} learner(s): {rate:,.0f}, load {os.getloadavg()[0]:.1f}",
                    flush=True,
                )


def middle_rate(learners: list[Service], backlog: int) -> float:
    """Between a quarter and three quarters of the backlog, when all have started and none has run dry."""
    marks = []
    for part in (0.25, 0.75):
        wait_until(lambda: predicted(learners) >= part * backlog, "the backlog to shrink", every=0.2)  # noqa: B023
        marks.append((predicted(learners), time.monotonic()))
    (first, started), (last, ended) = marks
    return (last - first) / (ended - started)


PARTS = {"restart": restart, "replicas": replicas}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        print(f"\n{part}: {PARTS[part].__doc__}", flush=True)
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
