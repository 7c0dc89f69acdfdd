"""Texts that are kept to learn from, with what the encoder has made of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from altext.arrays import Floats
from altext.text.encoder import Encoder
from altext.text.skim import Skimmed

LARGEST_BATCH = 500


@dataclass(eq=False, slots=True)
class Document:
    text: str
    key: int
    # As bytes, which are joined many times faster than small arrays, and keep no batch in memory.
    grams: bytes
    embedding: bytes
    vector: Floats | None = None
    """The close reader's, once it has read the text."""


def documents_of(texts: Sequence[str], batch: Skimmed) -> list[Document]:
    grams, embeddings, width = batch.grams.tobytes(), batch.embeddings.tobytes(), batch.embeddings[0].nbytes
    spans = pairwise((batch.bounds * batch.grams.itemsize).tolist())
    return [
        Document(text, key, grams[start:end], embeddings[row * width : (row + 1) * width])
        for row, (text, key, (start, end)) in enumerate(zip(texts, batch.keys.tolist(), spans, strict=True))
    ]


def skim_documents(encoder: Encoder, texts: Sequence[str]) -> list[Document]:
    parts = (texts[start : start + LARGEST_BATCH] for start in range(0, len(texts), LARGEST_BATCH))
    return [document for part in parts for document in documents_of(part, encoder.skim(part))]


def skimmed(documents: Sequence[Document]) -> Skimmed:
    """One document or more, as a batch."""
    grams = [each.grams for each in documents]
    embeddings = np.frombuffer(bytearray().join([each.embedding for each in documents]), np.float32)
    return Skimmed(
        np.frombuffer(bytearray().join(grams), np.int32),
        (np.cumsum([0, *map(len, grams)]) // 4).astype(np.int32),
        embeddings.reshape(len(documents), -1),
        np.array([each.key for each in documents]),
    )


def in_batches(documents: Sequence[Document]) -> Iterator[Skimmed]:
    """Small ones, which stay in the processor's cache."""
    return (
        skimmed(documents[start : start + LARGEST_BATCH]) for start in range(0, len(documents), LARGEST_BATCH)
    )


def vectors_of(encoder: Encoder, documents: Sequence[Document]) -> Floats:
    """The close reader's. Each document is read once."""
    if unread := [each for each in documents if each.vector is None]:
        for document, vector in zip(
            unread, encoder.read_closely([each.text for each in unread]), strict=True
        ):
            document.vector = vector.copy()
    return np.array([each.vector for each in documents], np.float32)
