"""Run the pretrained encoder on token ids."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import ctranslate2
import numpy as np

from altext.arrays import Floats

# Larger batches spill out of the processor's cache and run slower.
TOKENS_PER_BATCH = 256
COMPUTE_TYPE = "int8"


class Transformer:
    def __init__(self, folder: Path, threads: int) -> None:
        # Whole batches side by side scale better than threads within one.
        self._encoder = ctranslate2.Encoder(
            str(folder), compute_type=COMPUTE_TYPE, inter_threads=threads, intra_threads=1
        )
        self._threads = threads

    def embed(self, sequences: Sequence[list[int]]) -> Floats:
        """The mean of the last hidden states of each sequence: (sequences, width)."""
        batches = list(_batches_by_length(sequences))
        with ThreadPoolExecutor(self._threads) as pool:
            means = list(pool.map(lambda batch: self._forward([sequences[row] for row in batch]), batches))
        return np.vstack(means)[np.argsort(np.concatenate(batches))]

    def _forward(self, batch: list[list[int]]) -> Floats:
        states = np.asarray(self._encoder.forward_batch(batch).last_hidden_state)
        return np.stack([rows.mean(axis=0) for rows in states])


def _batches_by_length(sequences: Sequence[list[int]]) -> Iterator[list[int]]:
    """Row numbers, grouped by exact length: in 8-bit arithmetic, padding would shift a text's vector."""
    lengths = list(map(len, sequences))
    for length, group in groupby(sorted(range(len(lengths)), key=lengths.__getitem__), lengths.__getitem__):
        rows, size = list(group), max(1, TOKENS_PER_BATCH // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))
