"""What turns a skimmed review into features: how common each gram is, and the stream's centre and topics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from altext.arrays import Floats, lengths_of
from altext.model.features import kernels
from altext.model.features.linear import Features, GramColumns
from altext.model.features.topics import Topics, fit_topics
from altext.model.parameters import ModelParameters
from altext.text.documents import Document, in_batches
from altext.text.skim import Skimmed


@dataclass(frozen=True)
class Vocabulary:
    columns: GramColumns
    """The grams that count. The commonest come first, so that all weights for them lie close in memory."""
    idf: Floats
    centre: Floats
    """The mean embedding."""
    embedding_weight: float
    topics: Topics | None = None

    def features(self, batch: Skimmed) -> Features:
        grams = self.tf_idf(batch)
        embeddings = batch.embeddings - self.centre
        embeddings *= self.embedding_weight / lengths_of(embeddings)
        topics = self.topics.project(grams) if self.topics else np.zeros((batch.size, 0), np.float32)
        return Features(grams, batch.lengths, embeddings, topics)

    def tf_idf(self, batch: Skimmed) -> sparse.csr_array:
        parts = kernels.tf_idf(batch.grams, batch.bounds, self.columns.numbers, self.idf)
        return sparse.csr_array(parts, (batch.size, len(self.columns)))


def fit_vocabulary(
    typical: Sequence[Document],
    others: Sequence[Document],
    features: int,
    parameters: ModelParameters,
    earlier: Vocabulary | None = None,
) -> Vocabulary:
    """Every text is counted, and the `typical` ones stand for the stream. An `earlier` one saves work."""
    frequency, total = np.zeros(features, np.float32), np.zeros(1, np.float32)
    for batch in in_batches(typical):
        kernels.count(batch.grams, frequency)
        total = total + batch.embeddings.sum(axis=0)
    p, grams = parameters.topics, float(frequency.sum()) / len(typical)
    for batch in in_batches(others):
        kernels.count(batch.grams, frequency)
    # A gram that only one review holds links it to no other, and would just dilute the rest.
    texts, held = len(typical) + len(others), np.flatnonzero(frequency > 1)
    # NumPy sorts 16-bit numbers many times faster.
    held = held[np.argsort(~np.minimum(frequency[held], 2**16 - 1).astype(np.uint16), kind="stable")]
    idf, centre = np.log((texts + 1) / (frequency[held] + 1)), total / (len(typical) + 1)
    vocabulary = Vocabulary(GramColumns(held), idf, centre, parameters.skim.embedding_weight)
    common = held[frequency[held] > max(p.least_frequency, p.least_share * texts)]
    if len(typical) < p.fewest_reviews or grams < p.least_grams or len(common) < p.count + p.spare:
        return vocabulary
    narrow = replace(vocabulary, columns=GramColumns(common))
    rows = sparse.vstack(list(map(narrow.tf_idf, in_batches(typical[-p.reviews :]))), format="csr")
    share = min(1, grams / p.full_weight_grams) * min(1, len(typical) / p.full_weight_reviews) ** 0.5
    start = None
    if earlier and earlier.topics:
        # A gram that was not among them has a number that leads to the row of zeros.
        axes = np.pad(earlier.topics.axes, ((0, 1), (0, 0)))
        start = axes[np.minimum(earlier.columns.numbers.take(common, mode="clip"), len(axes) - 1)]
    return replace(vocabulary, topics=fit_topics(rows, p.weight * share, p, start))
