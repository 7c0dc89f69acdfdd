"""How long a killed learner takes to predict again, and what a second learner adds."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from altext.messages import Label, Query, Review
from altext.model.parameters import DEFAULTS
from altext.text.cache import cache_folder
from altext.text.identity import text_id
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, Outgoing, Topic, Transaction
from altext_services.options import BusOptions
from altext_services.project.checkpoints import PartitionCheckpoint, partition_writer
from benchmarks.streams import labelled_rows
from chaos.processes import ALTEXT, Service, wait_until
from local_kafka.broker import free_port, loopback_settings, running_broker

REVIEWS, LABELS = 1_000_000, 10_000
RECENT = DEFAULTS.sample.size + 4000
BACKLOGS = {"0": 100_000, "0.25": 4000}
PREDICTED, CPU, MEMORY = "altext_reviews_total", "process_cpu_seconds_total", "process_resident_memory_bytes"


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


def reviews(source: str, how_many: int, first: int = 0) -> Iterator[Outgoing]:
    """The source over and over, each text made distinct."""
    for number, row in enumerate(islice(cycle(labelled_rows(source)), how_many), first):
        yield Outgoing(Topic.REVIEWS, number % 4, Review(text=f"{row.text} {number}").encode())


def answered_queries(how_many: int) -> Iterator[Outgoing]:
    distinct = {text_id(row.text): row for row in labelled_rows("imdb")}
    for key, row in islice(distinct.items(), how_many):
        query = Query(id=key, review=row.id, text=row.text, reason="strategy", label=None, probabilities={})
        yield Outgoing(Topic.QUERIES, 0, query.encode())
        yield Outgoing(Topic.LABELS, 0, Label(id=key, label=row.label).encode())


def learner(bus: str, project: str, folder: Path) -> Service:
    return Service("learner", (*ALTEXT, "learn", f"--bus={bus}", f"--project={project}"), folder)


def total(learners: list[Service], metric: str) -> float:
    return sum(each.metric(metric) or 0 for each in learners)


def load() -> str:
    return f"load {os.getloadavg()[0]:.1f}"


def own_vector_cache(folder: Path) -> Path:
    """The vectors that are damaged here must not be the user's own."""
    own = folder / "cache"
    own.mkdir()
    for model in cache_folder().glob("model-*"):
        (own / model.name).symlink_to(model)
    return own


def write_the_past(log: Bus) -> None:
    """Short reviews, with checkpoints that call them predicted. A restart should read none of them."""
    write(log, reviews("rotten-tomatoes", REVIEWS - RECENT))
    each = (REVIEWS - RECENT) // 4
    for number, end in log.ends(Topic.REVIEWS).items():
        place = PartitionCheckpoint(position=end, records=each, predictions=each, opened_among=4)
        with closing(log.writer(partition_writer(number))) as writer:
            log.commit(Transaction(writer, [], place.encode()))


def restart_on(bus: str, folder: Path) -> None:
    service, cache = learner(bus, "long", folder), own_vector_cache(folder)
    service.environment["ALTEXT_CACHE"] = str(cache)
    with connected(bus, "long") as log, ExitStack() as stack:
        write_the_past(log)
        write(log, reviews("imdb", RECENT))
        service.start("--close-read=0", "--budget=0")
        stack.callback(service.kill)
        wait_until(lambda: total([service], PREDICTED) == RECENT, "the predictions", every=1)
        cpu = total([service], CPU)
        write(log, answered_queries(LABELS))
        wait_until(lambda: total([service], "altext_labels") == LABELS, "the labels", every=0.5)
        each, memory = (total([service], CPU) - cpu) / LABELS, total([service], MEMORY)
        print(f"  {1000 * each:.2f} CPU-milliseconds for each label, then {memory / 1e6:.0f} MB", flush=True)
        for number, state in enumerate(("cold", "kept", "deleted", "corrupt")):
            service.kill()
            for file in (cache / "vectors").glob("*.sqlite*"):
                if state == "deleted":
                    file.unlink()
                elif state == "corrupt":
                    file.write_bytes(os.urandom(100_000))
            started = time.monotonic()
            service.start()
            write(log, reviews("imdb", 4, REVIEWS + 4 * number))
            wait_until(lambda: total([service], PREDICTED), "a prediction")
            seconds, cpu = time.monotonic() - started, total([service], CPU)
            print(f"  vectors {state}: {seconds:.1f} s, {cpu:.1f} CPU-seconds, {load()}", flush=True)
            # Time to read some labelled reviews closely, so that the cache has something to lose.
            time.sleep(3)


def restart_sqlite(folder: Path) -> None:
    """From the kill to the successor's first prediction, behind a million reviews and 10,000 labels."""
    restart_on(str(folder / "bus"), folder)


def restart_kafka(folder: Path) -> None:
    """The same on Kafka."""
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
                    write(log, reviews("imdb", backlog))
                    cache = own_vector_cache(Path(stack.enter_context(TemporaryDirectory())))
                    for core, service in zip(cycle(cores), learners):
                        os.sched_setaffinity(0, {core})
                        service.environment["ALTEXT_CACHE"] = str(cache)
                        service.start(f"--close-read={share}")
                        stack.callback(service.stop)
                    os.sched_setaffinity(0, cores)
                    rates = middle_rates(learners, backlog)
                print(f"  close-read {share}, {size} learner(s): {rates}, {load()}", flush=True)


def middle_rates(learners: list[Service], backlog: int) -> str:
    """From when all have started and a quarter is done, until three quarters are."""

    def mark(part: float) -> tuple[float, float, float]:
        wait_until(lambda: total(learners, PREDICTED) >= part * backlog, "the backlog to shrink", every=0.2)
        return total(learners, PREDICTED), time.monotonic(), total(learners, CPU)

    wait_until(lambda: all(each.metric(PREDICTED) for each in learners), "every learner to predict")
    done, seconds, cpu = (last - first for first, last in zip(mark(0.25), mark(0.75), strict=True))
    return f"{done / seconds:,.0f} a second, {done / cpu:,.0f} for each CPU-second of the learners"


PARTS = {"restart-sqlite": restart_sqlite, "restart-kafka": restart_kafka, "replicas": replicas}

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        print(f"\n{part}: {PARTS[part].__doc__}", flush=True)
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
