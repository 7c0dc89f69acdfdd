"""When the producer takes its next rows, and how many."""

import queue
import threading
import time
from collections.abc import Iterable, Iterator

from altext.sources import Row

# The Kafka client buffers without limit, and a transaction must end well within its timeout.
BATCH_ROWS = 2000
BATCH_CHARACTERS = 4_000_000
TICK_SECONDS = 0.05


def paced(rows: Iterator[Row | None], rate: float | None, stop: threading.Event) -> Iterator[list[Row]]:
    """Batches, each given out when its rows are due. None among the rows ends a batch early.

    While there is nothing to send, each tick brings an empty batch.
    """
    started, taken, ended = time.monotonic(), 0, False
    while not (ended or stop.is_set()):
        tick = time.monotonic()
        due = BATCH_ROWS if rate is None else 1 + int((tick - started) * rate) - taken
        batch: list[Row] = []
        characters = 0
        while len(batch) < min(due, BATCH_ROWS) and characters < BATCH_CHARACTERS:
            row = next(rows, False)
            if not isinstance(row, Row):
                ended = row is False
                # Time spent waiting for input earns no burst.
                if not batch:
                    started, taken = time.monotonic(), 0
                break
            batch.append(row)
            characters += len(row.text) + len(str(row.meta))
        if batch or not ended:
            taken += len(batch)
            yield batch
        if rate is not None and len(batch) >= due:
            stop.wait(tick + TICK_SECONDS - time.monotonic())


def arriving(rows: Iterable[Row]) -> Iterator[Row | None]:
    """The rows of a pipe, with None at each tick, so that no row waits for the next to come."""
    arrived: queue.Queue[Row | Exception] = queue.Queue(BATCH_ROWS)

    def read() -> None:
        try:
            for row in rows:
                arrived.put(row)
            arrived.put(StopIteration())
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        deadline = time.monotonic() + TICK_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            try:
                item = arrived.get(timeout=left)
            except queue.Empty:
                break
            if isinstance(item, StopIteration):
                return
            if isinstance(item, Exception):
                # The rows before a fault are sent first.
                yield None
                raise item
            yield item
        yield None
