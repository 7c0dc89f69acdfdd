"""How a service keeps going."""

import logging
import threading
from collections.abc import Callable

from altext.errors import AltextError
from altext_services.bus.contract import BusError, Fenced
from altext_services.runtime import health
from altext_services.timer import Timer

log = logging.getLogger(__name__)


def keep_trying(service: str, work: Callable[[], None], stop: threading.Event) -> None:
    """Do `work`, which starts from its last checkpoint, again and again until the bus lets it finish."""
    reminder = Timer(10, expired=True)
    with health.watching(service):
        while not stop.is_set():
            try:
                return work()
            except Fenced as error:
                raise AltextError(f"The {service} has stopped: {error}. Nothing is lost.") from None
            except BusError as error:
                health.interrupted(error)
                if reminder.lap():
                    log.warning(
                        "The %s was interrupted (%s); it will go on from its last commit", service, error
                    )
                stop.wait(1)
