"""What turns a skimmed review into features: how common each gram is, and the stream's centre and themes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from altext.arrays import Floats, unit_rows
from altext.stream import kernels
from altext.stream.features import Features
from altext.stream.topics import Themes
from altext.text.skim import Skimmed

# The length of the static vector, beside the grams' length of one.
MEANING_WEIGHT = 0.7


@dataclass
class Vocabulary:
    frequency: Floats
    """How many of the reviews hold each gram."""
    meaning_sum: Floats
    reviews: float = 0.0
    themes: Themes | None = None

    def count(self, batch: Skimmed) -> None:
        np.add.at(self.frequency, batch.grams, np.float32(1))
        self.meaning_sum = self.meaning_sum + batch.meanings.sum(axis=0)
        self.reviews += batch.size

    def fade(self, factor: float) -> None:
        self.reviews *= factor
        self.frequency *= factor
        self.meaning_sum *= factor

    def features(self, batch: Skimmed) -> Features:
        # A gram that only one review holds links it to no other, and would just dilute the rest.
        grams = self.tf_idf(batch, 1.0)
        meanings = unit_rows(batch.meanings - self.meaning_sum / (self.reviews + 1)) * MEANING_WEIGHT
        topics = self.themes.project(grams) if self.themes else np.zeros((batch.size, 0), np.float32)
        return Features(grams, meanings, topics)

    def tf_idf(self, batch: Skimmed, least: float) -> sparse.csr_array:
        parts = kernels.tf_idf(batch.grams, batch.bounds, self.frequency, self.reviews, least)
        return sparse.csr_array(parts, (batch.size, len(self.frequency)))
