"""Run the pretrained encoder on token ids."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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
        return np.stack([rows[: len(ids)].mean(axis=0) for rows, ids in zip(states, batch, strict=True)])


def _batches_by_length(sequences: Sequence[list[int]]) -> Iterator[list[int]]:
    """Row numbers, grouped so that little of each batch is padding."""
    batch: list[int] = []
    for row in sorted(range(len(sequences)), key=lambda row: len(sequences[row])):
        length = len(sequences[row])
        if batch and (
            length * (len(batch) + 1) > TOKENS_PER_BATCH or length > 1.15 * len(sequences[batch[0]])
        ):
            yield batch
            batch = []
        batch.append(row)
    yield batch
