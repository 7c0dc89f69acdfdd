"""The thread that fills the index, and watches the project's checkpoints."""

import threading
from contextlib import closing

from altext_services.bus.contract import Bus, BusError, Topic
from altext_services.project.checkpoints import Checkpoints
from altext_services.project.index import Index, Tail
from altext_services.project.index.database import DamagedIndex
from altext_services.project.index.summary import keep_summary
from altext_services.runtime import health
from altext_services.runtime.lifecycle import keep_trying
from altext_services.timer import Timer
from altext_services.web.labeling.label_writer import LabelWriter

POLL_SECONDS = 0.05
CHECKPOINT_SECONDS = 2
SUMMARY_SECONDS = 0.3
# A live stream is always a few records ahead, which is not worth a progress bar.
NOTABLE_LAG = 2000


class Indexer:
    def __init__(self, index: Index, label_writer: LabelWriter, stop: threading.Event) -> None:
        self.progress: tuple[int, int] | None = (0, 0)
        """Offsets done and in all, while it is catching up."""
        self.checkpoints: Checkpoints | None = None
        self.review_partitions: tuple[int, ...] = ()
        self._index, self._label_writer, self._stop = index, label_writer, stop

    def run(self, bus: Bus) -> None:
        keep_trying("index", lambda: self._serve(bus), self._stop)

    def _serve(self, bus: Bus) -> None:
        try:
            self._index.prepare()
            self._follow(bus)
        except DamagedIndex as error:
            raise BusError(str(error)) from None

    def _follow(self, bus: Bus) -> None:
        looking, summing = Timer(CHECKPOINT_SECONDS, expired=True), Timer(SUMMARY_SECONDS)
        summed = None
        with closing(Tail(bus, self._index)) as tail:
            while not self._stop.is_set():
                health.beat()
                if looking.lap():
                    self.review_partitions = tuple(tail.ends()[Topic.REVIEWS])
                    self.checkpoints = Checkpoints(bus, wait=False)
                    self._label_writer.notice(self.checkpoints)
                if self._label_writer.ready.is_set() and summing.lap():
                    with self._label_writer.facts() as facts:
                        feed = facts.feed
                    if (feed, feed.positions) != summed:
                        summed = feed, dict(feed.positions)
                        keep_summary(self._index, feed)
                busy = tail.follow()
                done, total = tail.progress()
                self.progress = (done, total) if total - done > NOTABLE_LAG else None
                if not (busy and self.progress):
                    self._stop.wait(POLL_SECONDS)
