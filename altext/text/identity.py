"""When two reviews are the same text."""

import hashlib
import unicodedata


def text_id(text: str) -> str:
    """A digest that ignores letter case, spacing and how accents are encoded."""
    normalised = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return hashlib.sha256(normalised.encode(errors="surrogatepass")).hexdigest()[:32]
