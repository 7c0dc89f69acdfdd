"""The skim reader: which words and word pairs a review holds, and the mean of its token vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, Ints, unit_rows
from altext.text.grams import HASH_BITS, extract
from altext.text.model import TextModel
from altext.text.tokens import clean

# Below this code point, the tokenizer knows the letters.
FIRST_FOREIGN_CHARACTER = 0x300


class Skimmed(NamedTuple):
    """Reviews as the skim reader saw them. Nothing here depends on what was read before."""

    grams: Ints
    """The features of the words and pairs in each review, each once, review after review."""
    bounds: Ints
    """Review i has grams[bounds[i]:bounds[i + 1]]."""
    embeddings: Floats
    """(reviews, table width), at unit length."""
    keys: Ints
    """Equal for reviews with the same words in the same order."""

    @property
    def size(self) -> int:
        return len(self.keys)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)


class SkimReader:
    def __init__(self, model: TextModel) -> None:
        self._tokeniser = model.tokeniser
        self._table, self._scales = model.table
        self.features = self._tokeniser.size + 2**HASH_BITS

    def read(self, texts: Sequence[str]) -> Skimmed:
        """Skim one text or more."""
        texts = [clean(text) for text in texts]
        words = list(map(self._spell_out_unknown, self._tokeniser.encode(texts), texts))
        ends = np.cumsum([len(ids) for ids in words])
        grams, bounds, sums, keys = extract(np.concatenate(words), ends, self._table, self._scales)
        return Skimmed(grams, bounds, unit_rows(sums), keys)

    def _spell_out_unknown(self, ids: Ints, text: str) -> Ints:
        """Emoji and many scripts all become one unknown token, so their characters count as words too."""
        if text.isascii() or self._tokeniser.unknown not in ids:
            return ids
        characters = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        foreign = characters[characters >= FIRST_FOREIGN_CHARACTER]
        return np.concatenate([ids, foreign + self._tokeniser.size])
