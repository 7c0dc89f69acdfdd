"""Tokenise each review once, for both readers."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np
from tokenizers import Tokenizer, normalizers

from altext.arrays import Ints, Mask

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
_ASCII_CONTROLS = bytes(code for code in [*range(32), 127] if code not in b"\t\n\r")


def clean(text: str) -> str:
    """Drop HTML tags, such as the line breaks in scraped reviews."""
    return _MARKUP.sub(" ", text) if "<" in text else text


class Tokeniser:
    """A model's own tokenizer, with a short cut that gives the same ids several times faster."""

    def __init__(self, file: Path) -> None:
        tokenizer = Tokenizer.from_file(file)
        tokenizer.padding = tokenizer.truncation = None
        self._full = self._bare = tokenizer.compile()
        normaliser = tokenizer.normalizer
        self._lower_case = isinstance(normaliser, normalizers.BertNormalizer) and normaliser.lowercase
        if self._lower_case:
            # Normalising takes most of the time, yet on ASCII it only lowers case and drops controls.
            tokenizer.normalizer = None
            self._bare = tokenizer.compile()
        self.size = self._full.get_vocab_size()
        self.start, self.end = self._full.encode("").ids
        # No vocabulary holds a cuneiform sign.
        self.unknown = int(self.encode(["\U00012000"])[0][-1])

    def vocabulary(self) -> dict[str, int]:
        return self._full.get_vocab()

    @cached_property
    def fragments(self) -> Mask:
        """Which tokens are unknown, or the rest of a word that the vocabulary lacks."""
        fragments = np.zeros(self.size, bool)
        fragments[[index for token, index in self.vocabulary().items() if token.startswith("##")]] = True
        fragments[self.unknown] = True
        return fragments

    def encode(self, texts: Sequence[str]) -> list[Ints]:
        """Token ids for each text, without the start and end marks."""
        return [self._encode(text) for text in texts]

    def _encode(self, text: str) -> Ints:
        tokenizer = self._full
        if self._lower_case and text.isascii():
            tokenizer = self._bare
            text = text.encode().lower().translate(None, _ASCII_CONTROLS).decode()
        elif self._lower_case and len(text) > 200 and (middle := text.find(" ", len(text) // 2)) > 0:
            # One accent should not slow a whole review, and no token spans a space.
            halves = text[:middle], text[middle + 1 :]
            if halves[0].isascii() or halves[1].isascii():
                return np.concatenate(self.encode(halves))
        # A review that spells out "[SEP]" holds that text, not the control token.
        encoding = tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True)
        return cast(Ints, np.from_dlpack(encoding.ids_dlpack))
