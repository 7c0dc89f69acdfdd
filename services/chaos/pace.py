"""How fast the producer may go, so that its file outlasts the faults however slow the machine is."""

import math
import time

QUICKEST_FAULT_SECONDS = 3
# Time is allowed for this many more, since the rate can only change when the producer starts.
SPARE_FAULTS = 15


class Pace:
    def __init__(self, reviews: int, faults: int) -> None:
        self.faults_done = 0
        self._faults = faults
        self._unsent = float(reviews)
        self._rate = 0.0
        self._began = self._since = time.monotonic()
        self._halfway = math.inf

    def next_rate(self) -> float:
        """For a producer that starts now. The last one is taken to have sent all that it might."""
        now = time.monotonic()
        self._unsent -= self._rate * (now - self._since)
        each = max(QUICKEST_FAULT_SECONDS, (now - self._began) / (self.faults_done + 1))
        seconds = each * (self._faults - self.faults_done + SPARE_FAULTS)
        self._rate, self._since, self._halfway = self._unsent / seconds, now, now + seconds / 2
        return self._rate

    def end(self) -> None:
        self._halfway = math.inf

    @property
    def is_too_fast(self) -> bool:
        return time.monotonic() > self._halfway
