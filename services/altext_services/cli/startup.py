"""What commands do before their work: load the model, and listen for signals."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self

from prometheus_client import CollectorRegistry

from altext_services.cli.terminal import start_logging
from altext_services.options import Settings
from altext_services.runtime.metrics import serving_metrics


class Stop(threading.Event):
    def on_signals(self) -> Self:
        """From now on, Ctrl-C or SIGTERM lets the batch in hand finish. A second one does not wait."""

        def handle(number: int, _: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            # The interrupted code may be holding this event's lock.
            threading.Thread(target=self.set).start()

        signal.signal(signal.SIGINT, handle)
        signal.signal(signal.SIGTERM, handle)
        return self


@contextmanager
def service(settings: Settings) -> Iterator[tuple[CollectorRegistry, Stop]]:
    """A service's surroundings. Being told to stop is no failure, even while starting."""
    start_logging()
    with suppress(KeyboardInterrupt), serving_metrics(settings) as registry:
        yield registry, Stop()


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
