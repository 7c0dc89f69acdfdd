"""The text model and the settings that the page's own learners use. Nothing is loaded until it is needed."""

import random
import threading
from typing import TYPE_CHECKING

from altext_services.options import Settings
from altext_services.project.current_model import MODEL, ModelCheckpoint
from altext_services.project.index import Index, Text
from altext_services.web.indexer import Indexer

if TYPE_CHECKING:
    from altext.text.model import TextModel


class Toolkit:
    def __init__(self, settings: Settings, indexer: Indexer, *, is_file: bool) -> None:
        self._settings, self._indexer, self._is_file = settings, indexer, is_file
        self._loading = threading.Lock()
        self._loaded: tuple[str, TextModel] | None = None

    @property
    def settings(self) -> Settings:
        """The latest learner's, where this command was given none of its own."""
        stored = self._indexer.checkpoints
        remembered = stored.get(MODEL, ModelCheckpoint).settings if stored else {}
        given = self._settings.model_fields_set
        return self._settings.model_copy(update={k: v for k, v in remembered.items() if k not in given})

    def typical_texts(self, index: Index, count: int) -> list[Text]:
        """Of a stream, the latest. A file may be sorted, so it is sampled: each time alike, for the cache."""
        if self._is_file:
            return index.texts.sample(count, random.Random(self._settings.seed))
        return index.texts.latest(count)

    def text_model(self) -> "TextModel":
        from altext.pool.remembering import RememberingModel
        from altext.text.model import load_text_model

        name = self.settings.model
        with self._loading:
            if not self._loaded or self._loaded[0] != name:
                model = load_text_model(name)
                # The same rows of a file are read again and again.
                self._loaded = name, RememberingModel.of(model) if self._is_file else model
            return self._loaded[1]
