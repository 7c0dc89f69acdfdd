"""After a drift, the older labels are set aside. This decides whether they still hold.

The alarm may have been false, or only the subject has changed, or the classes have changed names. A model
of the old labels predicts the new ones; if it does so well, under the same names or others, they return.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from altext.arrays import Ints
from altext.model.features.linear import Weights
from altext.model.features.vocabulary import Vocabulary, fit_vocabulary
from altext.model.parameters import ModelParameters, OldLabelParameters
from altext.model.ridge import kernel_ridge
from altext.speed import on_one_thread
from altext.text.documents import Document, skimmed

Example = tuple[Document, int]
"""A text, and the number of its class."""


def new_names(
    old: Sequence[Example], new: Sequence[Example], classes: int, features: int, parameters: ModelParameters
) -> list[int] | None:
    """What each class of the `old` labels is called now; or None, unless the `new` ones bear them out."""
    p = parameters.old_labels
    if not (old and new):
        return None
    return _tested(tuple(old[-p.fitted :]), tuple(new[: p.tested]), classes, features, parameters)


@lru_cache(maxsize=32)
@on_one_thread
def _tested(
    old: tuple[Example, ...], new: tuple[Example, ...], classes: int, features: int, p: ModelParameters
) -> list[int] | None:
    """A sequential test: it ends with the first label that proves them."""
    vocabulary, weights = _fitted(old, classes, features, p)
    texts, labels = zip(*new, strict=True)
    guesses = weights.score(vocabulary.features(skimmed(texts))).argmax(axis=1)
    table = np.zeros((classes, classes), int)
    for guess, label in zip(guesses, labels, strict=True):
        table[guess, label] += 1
        if (names := _proven_names(table, p.old_labels)) is not None:
            return list(names)
    return None


@lru_cache(maxsize=1)
def _fitted(
    old: tuple[Example, ...], classes: int, features: int, p: ModelParameters
) -> tuple[Vocabulary, Weights]:
    texts, labels = zip(*old, strict=True)
    vocabulary = fit_vocabulary(texts, [], features, p)
    targets = np.eye(classes, dtype=np.float32)[list(labels)] - 1 / classes
    return vocabulary, kernel_ridge(vocabulary.features(skimmed(texts)), targets, p.skim.penalty)[0]


def _proven_names(table: Ints, p: OldLabelParameters) -> Ints | None:
    """`table` counts the new labels, by the old model's guess and by what they say."""
    classes, numbers = len(table), np.arange(len(table))
    names: Ints = (table + p.renaming_lead * np.eye(classes)).argmax(axis=1)
    by_chance = ((table.sum(axis=0) + 1 / classes) / (table.sum() + 1))[names]
    agreed = table[numbers, names]
    evidence = agreed @ np.log1p(p.kappa * (1 / by_chance - 1)) + (table.sum() - agreed.sum()) * np.log(
        1 - p.kappa
    )
    # A new name was picked to fit, and must earn that back.
    return names if evidence - np.count_nonzero(names != numbers) * np.log(classes) > p.proof else None
