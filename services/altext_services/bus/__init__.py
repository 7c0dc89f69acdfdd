"""The log that a project's services share: Kafka, or SQLite in a folder."""

import threading
from pathlib import Path

from altext.errors import AltextError
from altext_services.bus.contract import Bus
from altext_services.options import BusOptions

KAFKA_SCHEME = "kafka://"


def open_bus(options: BusOptions, stop: threading.Event, *, create: bool = True) -> Bus:
    """Connect to a project. Without `create`, one that does not exist is an error."""
    bus: Bus
    if options.bus.startswith(KAFKA_SCHEME):
        from altext_services.bus.kafka import KafkaBus

        servers = options.bus.removeprefix(KAFKA_SCHEME).split(",")
        bus = KafkaBus(servers, options.project, options.broker_wait, stop)
    else:
        from altext_services.bus.sqlite import SqliteBus

        bus = SqliteBus(Path(options.bus).expanduser(), options.project, create=create)
    try:
        if create:
            bus.create_topics()
        elif not bus.exists():
            raise AltextError(
                f"There is no project {options.project!r} on {options.bus}. Check --bus and --project."
            )
    except BaseException:
        bus.close()
        raise
    return bus
