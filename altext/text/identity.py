"""When two reviews are the same text."""

import hashlib
import unicodedata
from typing import TypeVar

T = TypeVar("T")


def text_id(text: str) -> str:
    """A digest that ignores letter case, spacing and how accents are encoded."""
    normalised = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return hashlib.sha256(normalised.encode(errors="surrogatepass")).hexdigest()[:32]


def mixed_if_over(window: int, labels: list[tuple[str, T]]) -> list[tuple[str, T]]:
    """Labels given at once are often sorted by class, and the last few classes would fill the window.

    Those of one text keep their order.
    """
    return sorted(labels, key=lambda pair: text_id(pair[0])) if len(labels) > window else labels
