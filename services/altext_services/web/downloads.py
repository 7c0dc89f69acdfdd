"""The files that `altext export` writes, for the browser."""

import threading
from contextlib import closing
from http import HTTPStatus
from pathlib import Path

from altext.errors import AltextError
from altext_services.bus import open_bus
from altext_services.options import Settings
from altext_services.project.current_model import CurrentModel
from altext_services.project.encoders import EncoderLoader
from altext_services.project.export_files import Exported, write_export
from altext_services.web.refusal import Refusal
from altext_services.web.shapes import Progress


class Downloads:
    def __init__(self, settings: Settings, encoders: EncoderLoader, stop: threading.Event) -> None:
        self.progress: Progress | None = None
        self._settings, self._encoders, self._stop = settings, encoders, stop
        self._busy = threading.Lock()

    def write(self, what: Exported, out: Path) -> int | None:
        """One at a time, since each reads the whole log. Says how many labels its model rests on."""
        if not self._busy.acquire(blocking=False):
            raise Refusal(
                HTTPStatus.TOO_MANY_REQUESTS, "Another export is being written. Try again after it."
            )
        try:
            self._show("Rebuilding the model" if what in ("model", "predictions") else "Exporting", 0, 0)
            with closing(open_bus(self._settings, self._stop)) as bus:
                current = CurrentModel(self._settings, self._encoders.cached)
                return write_export(bus, what, out, lambda: current.model(bus), self._show).labels
        except AltextError as error:
            raise Refusal(HTTPStatus.CONFLICT, str(error)) from None
        finally:
            self.progress = None
            self._busy.release()

    def _show(self, step: str, done: int, total: int) -> None:
        if self._stop.is_set():
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The server is stopping.")
        self.progress = Progress(step=step, done=done, total=total)
