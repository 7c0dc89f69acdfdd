"""What commands do before their work: load the model, and listen for signals."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

from prometheus_client import CollectorRegistry

from altext_services.cli.terminal import progress_bars, start_logging
from altext_services.options import Settings
from altext_services.workers.metrics import serving_metrics

if TYPE_CHECKING:
    from altext.text.model import TextModel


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


def load_model(settings: Settings, threads: int) -> "TextModel":
    from altext.stream.strategies import strategy_for
    from altext.text.model import load_text_model

    # The learner would refuse these too, but only after a download and with the project made.
    strategy_for(settings.for_learner(class_descriptions={}))
    if settings.classes:
        settings.for_learner()
    with progress_bars() as show:
        model = load_text_model(settings.model, threads=threads, progress=show)
    # What has been loaded by now stays for good, so the collector need not walk it again for every batch.
    gc.freeze()
    # A batch makes thousands of objects that die with it; looking for cycles sooner finds them all alive.
    gc.set_threshold(20_000)
    return model


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
