"""After a drift, the older labels are set aside. This decides whether they still hold.

The alarm may have been false, or only the subject has changed, or the classes have changed names. A model
of the old labels predicts the new ones; if it does so well, under the same names or others, they return.
"""

from collections.abc import Sequence

import numpy as np

from altext.arrays import Ints
from altext.stream.corpus import Corpus
from altext.stream.ridge import kernel_ridge
from altext.stream.window import Example, one_hot, skimmed

FITTED_LABELS = 1000
MOST_WITNESSES = 150
# The agreement beyond chance that sound labels would reach, and the log-odds at which they are believed.
KAPPA = 0.5
PROOF = 4.0
# A class keeps its name unless another leads by more labels than this.
LOYALTY = 1.5


class Retrial:
    def __init__(self, examples: dict[str, Example], features: int) -> None:
        self.examples = examples
        fitted = list(examples.values())[-FITTED_LABELS:]
        self._classes = max(example.label for example in fitted) + 1
        # Statistics of its own make the verdict the same for a learner that is rebuilt from the log.
        self._corpus, reviews = Corpus(features, np.random.default_rng(0)), skimmed(fitted)
        self._corpus.observe(reviews)
        targets = one_hot(fitted, self._classes) - 1 / self._classes
        self._weights, _ = kernel_ridge(self._corpus.vocabulary.features(reviews), targets, penalty=1.0)
        self._testimony: list[tuple[int, int]] = []

    @property
    def is_lost(self) -> bool:
        return len(self._testimony) >= MOST_WITNESSES

    def hear(self, witness: Example) -> Ints | None:
        """Once the old labels are proven: what each of their classes is called now."""
        guess = self._weights.score(self._corpus.vocabulary.features(witness.review)).argmax()
        self._testimony.append((int(guess), witness.label))
        return _proven_names(self._testimony)


def _proven_names(testimony: Sequence[tuple[int, int]]) -> Ints | None:
    guesses, labels = np.array(testimony).T
    classes = int(max(guesses.max(), labels.max(), 1)) + 1
    table = np.zeros((classes, classes))
    np.add.at(table, (guesses, labels), 1)
    names: Ints = (table + LOYALTY * np.eye(classes)).argmax(axis=1)
    by_chance = ((table.sum(axis=0) + 1 / classes) / (len(labels) + 1))[names[guesses]]
    odds = np.where(names[guesses] == labels, 1 + KAPPA * (1 / by_chance - 1), 1 - KAPPA)
    # A new name was picked to fit, and must earn that back.
    renamed = np.count_nonzero(names != np.arange(classes))
    return names if np.log(odds).sum() - renamed * np.log(classes) > PROOF else None
