"""The skim reader: which words and word pairs a review holds, and the mean of its token vectors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, Ints, Mask, unit_rows
from altext.text.grams import HASH_BITS, extract
from altext.text.model import TextModel
from altext.text.tokens import clean

# Below this code point, the tokenizer knows the letters.
FIRST_FOREIGN_CHARACTER = 0x300


class Skimmed(NamedTuple):
    """Reviews as the skim reader saw them. Nothing here depends on what was read before."""

    grams: Ints
    """The features of the words and pairs in each review, each once, review after review."""
    lengths: Ints
    """How many of the grams each review has."""
    meanings: Floats
    """(reviews, table width), at unit length."""
    keys: Ints
    """Equal for reviews with the same words in the same order."""

    @classmethod
    def join(cls, parts: Iterable["Skimmed"]) -> "Skimmed":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def size(self) -> int:
        return len(self.keys)

    @property
    def bounds(self) -> Ints:
        """Review i has grams[bounds[i]:bounds[i + 1]]."""
        return np.cumulative_sum(self.lengths, dtype=np.int32, include_initial=True)

    def first(self, reviews: int) -> "Skimmed":
        lengths = self.lengths[:reviews]
        return Skimmed(self.grams[: lengths.sum()], lengths, self.meanings[:reviews], self.keys[:reviews])

    def select(self, wanted: Mask) -> "Skimmed":
        grams = self.grams[np.repeat(wanted, self.lengths)]
        return Skimmed(grams, self.lengths[wanted], self.meanings[wanted], self.keys[wanted])

    def singles(self, rows: Iterable[int]) -> list["Skimmed"]:
        """A copy of each of these reviews, which does not keep the whole batch in memory."""
        bounds = self.bounds
        return [
            Skimmed(
                self.grams[bounds[row] : bounds[row + 1]].copy(),
                self.lengths[[row]],
                self.meanings[[row]],
                self.keys[[row]],
            )
            for row in rows
        ]


class SkimReader:
    def __init__(self, model: TextModel) -> None:
        self._tokeniser = model.tokeniser
        self._table, self._scales = model.table
        self.features = self._tokeniser.size + 2**HASH_BITS

    def read(self, texts: Sequence[str]) -> tuple[Skimmed, list[Ints]]:
        """Skim one text or more. Their tokens come back too, for the close reader."""
        texts = [clean(text) for text in texts]
        tokens = self._tokeniser.encode(texts)
        words = [self._spell_out_unknown(ids, text) for ids, text in zip(tokens, texts, strict=True)]
        ends = np.cumsum([len(ids) for ids in words])
        grams, bounds, sums, keys = extract(np.concatenate(words), ends, self._table, self._scales)
        return Skimmed(grams, np.diff(bounds), unit_rows(sums), keys), tokens

    def _spell_out_unknown(self, ids: Ints, text: str) -> Ints:
        """Emoji and many scripts all become one unknown token, so their characters count as words too."""
        if text.isascii() or self._tokeniser.unknown not in ids:
            return ids
        characters = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        foreign = characters[characters >= FIRST_FOREIGN_CHARACTER]
        return np.concatenate([ids, foreign + self._tokeniser.size])
