"""Deadlines and periods."""

import math
import time


class Timer:
    """Runs out a set time after it was last reset. Without a time it never does."""

    def __init__(self, seconds: float | None, *, expired: bool = False) -> None:
        self._seconds = seconds
        self._started = -math.inf if expired else time.monotonic()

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
