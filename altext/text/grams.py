"""The skim reader's inner loop, compiled: one pass over each review's tokens."""

import numpy as np

from altext.arrays import Floats, Ints
from altext.speed import compiled

HASH_BITS = 19


@compiled("(i8, i8)")
def _hashed(code: int, vocabulary: int) -> int:
    return vocabulary + ((code * 2_654_435_761 & 0xFFFFFFFF) >> (32 - HASH_BITS))


@compiled("(i8[::1], i8[::1], i1[:, ::1], f4[::1])")
def extract(words: Ints, ends: Ints, table: Ints, scales: Floats) -> tuple[Ints, Ints, Floats, Ints]:
    """Each review's distinct grams, their bounds, the sum of its words' vectors, and a key for its words.

    `words` holds the reviews one after another. A token is its own feature; pairs, and words beyond the
    vocabulary, are hashed into the features after those.
    """
    vocabulary, width = table.shape
    grams = np.empty(2 * len(words), np.int32)
    bounds = np.zeros(len(ends) + 1, np.int32)
    sums = np.zeros((len(ends), width), np.float32)
    keys = np.zeros(len(ends), np.int64)
    # One bit for each feature keeps this small enough for the processor's nearest caches.
    held = np.zeros((vocabulary + 2**HASH_BITS) // 8 + 1, np.uint8)
    start = count = 0
    for review in range(len(ends)):
        for position in range(start, ends[review]):
            word = words[position]
            keys[review] = keys[review] * 1_000_003 + word + 1
            single = word if word < vocabulary else _hashed(word, vocabulary)
            pair = _hashed(words[position - 1] * 1_000_003 + word, vocabulary) if position > start else single
            for gram in (single, pair):
                grams[count] = gram
                count += 1 - (held[gram >> 3] >> (gram & 7) & 1)
                held[gram >> 3] |= 1 << (gram & 7)
        total = sums[review]
        for gram in grams[bounds[review] : count]:
            held[gram >> 3] = 0
            if gram < vocabulary:
                scale, vector = scales[gram], table[gram]
                for axis in range(width):
                    total[axis] += scale * np.float32(vector[axis])
        start, bounds[review + 1] = ends[review], count
    return grams[:count].copy(), bounds, sums, keys
