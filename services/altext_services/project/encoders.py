"""The text models that a process uses. Nothing is loaded until it is needed."""

import threading
from contextlib import ExitStack, closing

from altext.text.cache import cache_folder
from altext.text.download import Progress
from altext.text.encoder import TextEncoder
from altext.text.model import TextModel, load_text_model
from altext_services.project.vector_cache import DiskVectorCache


def shared_vectors(model: TextModel) -> DiskVectorCache:
    """The cache that every service on this machine has for a text model."""
    return DiskVectorCache(cache_folder() / "vectors" / f"{model.fingerprint}.sqlite")


class EncoderLoader(ExitStack):
    """Threads may share one."""

    def __init__(self, threads: int = 1, progress: Progress | None = None) -> None:
        super().__init__()
        self._threads, self._progress = threads, progress
        self._lock = threading.Lock()
        self._cached: dict[str, TextEncoder] = {}

    def plain(self, name: str) -> TextEncoder:
        return TextEncoder(load_text_model(name, threads=self._threads, progress=self._progress))

    def cached(self, name: str) -> TextEncoder:
        with self._lock:
            if name not in self._cached:
                model = load_text_model(name, threads=self._threads, progress=self._progress)
                self._cached[name] = TextEncoder(model, self.enter_context(closing(shared_vectors(model))))
            return self._cached[name]
