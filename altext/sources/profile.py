"""What the first cells of a column say about it."""

from collections.abc import Iterable
from typing import Any

from altext.settings import MAX_CLASSES
from altext.sources import names
from altext.sources.labels import MISSING, label_key
from altext.sources.table import DATE, as_text, is_figure

LONGEST_CLASS_NAME = 50
# With fewer cells than this, a class may well have come only once.
FEW = 10


class Profile:
    def __init__(self, cells: Iterable[Any]) -> None:
        cells = list(cells)
        self.lists = any(isinstance(cell, list) and len(cell) > 1 for cell in cells)
        """Such as tags, of which a review may have several."""
        texts = (as_text(cell).strip() for cell in cells if not isinstance(cell, dict))
        self.values = [text for text in texts if text.casefold() not in MISSING]
        self.distinct = {label_key(text[:200]) for text in self.values}
        self.length = sum(map(len, self.values)) / max(len(self.values), 1)

    def _mostly(self, marks: Iterable[object]) -> bool:
        return sum(map(bool, marks)) > 0.9 * len(self.values)

    @property
    def figures(self) -> bool:
        return self._mostly(map(is_figure, self.values))

    @property
    def dates(self) -> bool:
        return self._mostly(map(DATE.fullmatch, self.values))

    @property
    def tokens(self) -> bool:
        """Such as ids, links and one-word labels. Chinese and Japanese prose has no spaces either."""
        return self._mostly(" " not in text and (text.isascii() or len(text) < 4) for text in self.values)

    @property
    def unique(self) -> bool:
        return len(self.distinct) == len(self.values) > 1

    @property
    def categories(self) -> bool:
        """A few short values that come again and again."""
        repeats = len(self.values) - len(self.distinct)
        enough = repeats >= (1 if len(self.values) < FEW else len(self.values) / 2)
        return enough and len(self.distinct) <= MAX_CLASSES and self.length <= LONGEST_CLASS_NAME

    @property
    def verdicts(self) -> bool:
        """Such as 'positive' and 'spam', which are labels however seldom they come."""
        return len(self.values) > 1 and self.distinct <= names.VERDICTS

    @property
    def prose(self) -> bool:
        return bool(self.values) and not (self.figures or self.tokens)
