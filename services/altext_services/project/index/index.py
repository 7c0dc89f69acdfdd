"""The index's tables together, and where its file is."""

import hashlib
import logging
from pathlib import Path

from altext.text.cache import cache_folder
from altext_services.bus import KAFKA_SCHEME
from altext_services.options import BusOptions
from altext_services.project.index.database import DamagedIndex, Database
from altext_services.project.index.places import Places
from altext_services.project.index.predictions import PredictionTable
from altext_services.project.index.texts import TextTable

log = logging.getLogger(__name__)


class Index(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path, Places.SCHEMA + TextTable.SCHEMA + PredictionTable.SCHEMA)
        self.places, self.texts, self.predictions = Places(self), TextTable(self), PredictionTable(self)


def index_folder(bus: str) -> Path:
    if bus.startswith(KAFKA_SCHEME):
        return cache_folder() / "index" / hashlib.sha256(bus.encode()).hexdigest()[:16]
    return Path(bus).expanduser() / "index"


def open_index(options: BusOptions) -> Index:
    path = index_folder(options.bus) / f"{options.project}.sqlite"
    try:
        return Index(path)
    except DamagedIndex as error:
        log.warning("%s", error)
        return Index(path)
