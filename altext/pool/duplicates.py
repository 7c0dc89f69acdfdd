"""When two reviews are nearly the same text: they share most of their runs of five letters or digits."""

from collections.abc import Sequence

import numpy as np

from altext.arrays import Floats, Ints, Mask, unit_rows
from altext.speed import compiled
from altext.text.tokens import clean

RUN = 5
WIDTH = 256
HASH_BITS = 18
# Unrelated reviews score about 0.1, and ten words of which one was changed about 0.8.
NEARNESS = 0.75
ROWS_AT_ONCE = 500


def sketches(texts: Sequence[str]) -> Floats:
    """(texts, WIDTH): the product of two rows is about the cosine between their texts' sets of runs."""
    folded = [clean(text).casefold() for text in texts]
    letters = np.frombuffer(bytearray("".join(folded).encode("utf-32-le", "surrogatepass")), np.uint32)
    return unit_rows(_sketch(letters, np.cumsum([len(text) for text in folded], dtype=np.int64)))


def without_near_duplicates(rows: Floats, settled: Mask) -> Ints:
    """The sketches to keep, where an earlier one ousts a later. No two of the `settled` ones are near."""
    new = np.flatnonzero(~settled)
    near = np.empty((len(new), len(rows)), bool)
    for start in range(0, len(new), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        near[part] = rows[new[part]] @ rows.T >= NEARNESS
    near[np.arange(len(new)), new] = False
    kept = np.ones(len(rows), bool)
    # Only new rows can oust settled ones, so by a new row's turn all that precede it have been decided.
    for place in np.flatnonzero(near.any(axis=1)).tolist():
        row = new[place]
        kept[row] &= not (near[place, :row] & kept[:row]).any()
        if kept[row]:
            kept[row + 1 :] &= ~near[place, row + 1 :]
    return np.flatnonzero(kept)


@compiled("(u4[::1], i8[::1])")
def _sketch(letters: Ints, ends: Ints) -> Floats:
    """Each distinct run adds to one axis or takes from it. The short runs at a text's start count too."""
    sums = np.zeros((len(ends), WIDTH), np.float32)
    last_holder = np.full(2**HASH_BITS, -1, np.int32)
    start = 0
    for text in range(len(ends)):
        run = 0
        for position in range(start, ends[text]):
            letter = np.int64(letters[position])
            if letter < 128 and not (97 <= letter <= 122 or 48 <= letter <= 57):
                continue
            run = (run << 12 | (letter ^ letter >> 12) & 0xFFF) & (2 ** (12 * RUN) - 1)
            mixed = run * 0x2545F4914F6CDD1D
            slot = ((mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D) >> 40 & (2**HASH_BITS - 1)
            if last_holder[slot] != text:
                last_holder[slot] = text
                sums[text, slot % WIDTH] += 2 * (slot // WIDTH & 1) - 1
        start = ends[text]
    return sums
