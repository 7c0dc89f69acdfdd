"""A local SQLite copy of what the log holds, arranged for look-up. It may be deleted at any time."""

from altext_services.project.index.index import Index, open_index
from altext_services.project.index.tail import Tail
from altext_services.project.index.texts import Text

__all__ = ["Index", "Tail", "Text", "open_index"]
