"""Another program beside the services: it gives labels of its own, and now and then writes rubbish."""

import json
import threading
from contextlib import closing

from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, Outgoing, Topic, Transaction
from altext_services.options import BusOptions
from altext_services.runtime.lifecycle import keep_trying

PAUSE_SECONDS = 2


class Outsider(threading.Thread):
    def __init__(self, options: BusOptions, examples: list[tuple[str, str]]) -> None:
        super().__init__(daemon=True)
        self._options = options
        self._examples = examples
        self._leaving = threading.Event()
        self.acknowledged: list[str] = []

    def run(self) -> None:
        with closing(open_bus(self._options, self._leaving)) as bus:
            keep_trying("outsider", lambda: self._write(bus), self._leaving)

    def _write(self, bus: Bus) -> None:
        with closing(bus.writer("outsider")) as writer:
            for text, label in self._examples[len(self.acknowledged) :]:
                records = [
                    Outgoing(Topic.LABELS, 0, json.dumps({"text": text, "label": label}).encode()),
                    Outgoing(Topic.LABELS, 0, b"{half a label"),
                    Outgoing(Topic.REVIEWS, len(self.acknowledged) % 4, b"\xff no review"),
                ]
                bus.commit(Transaction(writer, records, b"{}"))
                self.acknowledged.append(text)
                if self._leaving.wait(PAUSE_SECONDS):
                    return

    def stop(self) -> None:
        self._leaving.set()
        self.join()
