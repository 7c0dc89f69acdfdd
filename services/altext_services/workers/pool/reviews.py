"""The pool, which is every review that the bus holds."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from altext.messages import BadRecord, Review
from altext.pool.shortlist import Offer
from altext_services.bus.contract import Bus, Topic

Progress = Callable[[str, int, int], None]
REPORT_EVERY = 1000


class PoolReviews:
    """Reads the topic from its start each time. Bad records are the learner's to reject."""

    def __init__(self, bus: Bus, progress: Progress) -> None:
        self._bus, self._progress = bus, progress
        self.count = 0
        """How many the last reading found."""

    def __iter__(self) -> Iterator[Offer]:
        total, self.count = sum(self._bus.ends(Topic.REVIEWS).values()), 0
        for number, record in enumerate(self._bus.records(Topic.REVIEWS)):
            if not number % REPORT_EVERY:
                self._progress("Reading the pool", number, total)
            with suppress(BadRecord):
                review = Review.decode(record.value)
                self.count += 1
                yield Offer(review.id_at(record.partition, record.offset), review.text)
