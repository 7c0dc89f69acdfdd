"""The log that a project's services share: Kafka, or SQLite in a folder."""

import logging
import threading
from contextlib import ExitStack
from pathlib import Path

from altext.errors import AltextError
from altext_services.bus.contract import Bus, BusError
from altext_services.options import BusOptions
from altext_services.timer import Timer

log = logging.getLogger(__name__)

KAFKA_SCHEME = "kafka://"


def open_bus(options: BusOptions, stop: threading.Event, *, create: bool = True) -> Bus:
    """Connect to a project. Without `create`, one that does not exist is an error."""
    is_kafka = options.bus.startswith(KAFKA_SCHEME)
    address = options.bus.removeprefix(KAFKA_SCHEME)
    patience, reminder = Timer(options.broker_wait), Timer(10, expired=True)
    while True:
        try:
            return _open(options, create)
        except BusError as error:
            if patience.expired and is_kafka:
                raise AltextError(
                    f"No Kafka broker answered at {address} in {options.broker_wait:g} seconds ({error}). "
                    "Start one, check --bus and the --kafka flags for TLS and SASL, "
                    "or allow longer with --broker-wait."
                ) from None
            if patience.expired:
                raise AltextError(f"Cannot open the log: {error}. Resume or end that process.") from None
            if reminder.lap():
                log.info("Waiting for %s at %s (%s)", "Kafka" if is_kafka else "the log", address, error)
        if stop.wait(0.2):
            raise KeyboardInterrupt


def _open(options: BusOptions, create: bool) -> Bus:
    bus: Bus
    if options.bus.startswith(KAFKA_SCHEME):
        from altext_services.bus.kafka.bus import KafkaBus

        bus = KafkaBus(options.bus.removeprefix(KAFKA_SCHEME).split(","), options)
    else:
        from altext_services.bus.sqlite import SqliteBus

        bus = SqliteBus(Path(options.bus).expanduser(), options.project, create=create)
    with ExitStack() as on_failure:
        on_failure.callback(bus.close)
        if create:
            bus.create_topics()
        elif not bus.exists():
            raise AltextError(
                f"There is no project {options.project!r} on {options.bus}. Check --bus and --project."
            )
        on_failure.pop_all()
    return bus
