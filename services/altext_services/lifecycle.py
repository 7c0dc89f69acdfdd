"""How a service keeps going, and how it knows when to end."""

import logging
import threading
import time
from collections.abc import Callable

from altext.errors import AltextError
from altext_services.bus.contract import BusError, Fenced

log = logging.getLogger(__name__)


def keep_trying(service: str, work: Callable[[], None], stop: threading.Event) -> None:
    """Do `work`, which starts from its last checkpoint, again and again until the bus lets it finish."""
    quiet: Timer | None = None
    while not stop.is_set():
        try:
            return work()
        except Fenced as error:
            raise AltextError(f"The {service} has stopped: {error}. Nothing is lost.") from None
        except BusError as error:
            if quiet is None or quiet.expired:
                quiet = Timer(10)
                log.warning("The %s was interrupted (%s); it will go on from its last commit", service, error)
            stop.wait(1)


class Timer:
    """Runs out a set time after it was last reset. Without a time it never does."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self.reset()

    def reset(self) -> None:
        self._started = time.monotonic()

    @property
    def expired(self) -> bool:
        return self._seconds is not None and time.monotonic() - self._started >= self._seconds

    def lap(self) -> bool:
        """True once for each period."""
        if expired := self.expired:
            self.reset()
        return expired
