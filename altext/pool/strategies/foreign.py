"""Run any strategy that has scikit-activeml's pool interface."""

import inspect
from typing import Any

import numpy as np
from scipy import sparse
from skactiveml.base import SkactivemlClassifier
from sklearn.base import clone

from altext.arrays import Floats, Ints
from altext.errors import AltextError
from altext.pool.rows import UNLABELLED, Pool, probabilities_of
from altext.pool.strategies.contract import PoolStrategy
from altext.stream.strategies.adapter import with_known_arguments

# It gets dense rows. Where those would hold more numbers than this, it sees a sample of the candidates.
MOST_NUMBERS = 50_000_000


class AnyClassifier(SkactivemlClassifier):  # type: ignore[misc]
    """A fitted classifier behind scikit-activeml's interface. A clone of it can be fitted anew."""

    def __init__(self, estimator: Any, count: int) -> None:
        self.estimator, self.count = estimator, count
        self.classes_ = np.arange(count)
        super().__init__(classes=self.classes_)

    def __sklearn_clone__(self) -> "AnyClassifier":
        return AnyClassifier(self.estimator, self.count)

    def fit(self, X: Floats, y: Floats, sample_weight: Floats | None = None) -> "AnyClassifier":
        known = ~np.isnan(y)
        if len(np.unique(y[known])) > 1:
            weights = {} if sample_weight is None else {"sample_weight": sample_weight[known]}
            self.estimator = clone(self.estimator).fit(X[known], y[known].astype(int), **weights)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return probabilities_of(self.estimator, X, self.count)

    def predict(self, X: Floats) -> Ints:
        likeliest: Ints = self.predict_proba(X).argmax(axis=1)
        return likeliest


class Foreign(PoolStrategy):
    def __init__(self, strategy: Any, random_state: int | None = None) -> None:
        super().__init__(random_state)
        self.strategy = strategy

    def choose(self, pool: Pool, size: int) -> Ints:
        if pool.classifier is None and "clf" in inspect.signature(self.strategy.query).parameters:
            return pool.candidates[:0]
        most = max(2 * size, MOST_NUMBERS // max(pool.features.shape[1], size))
        candidates = np.sort(self.rng.permutation(pool.candidates)[:most])
        rows: Ints = np.concatenate([candidates, np.flatnonzero(pool.labelled)])
        features, classifier = pool.features[rows], pool.classifier
        try:
            picked = with_known_arguments(self.strategy.query)(
                X=features.toarray() if sparse.issparse(features) else features,
                y=np.where(pool.labels[rows] == UNLABELLED, np.nan, pool.labels[rows]),
                clf=classifier
                if hasattr(classifier, "predict_freq")
                else AnyClassifier(classifier, pool.classes),
                batch_size=size,
            )
            return rows.take(np.asarray(picked, int).ravel())
        except (TypeError, ValueError, IndexError, AttributeError, NotImplementedError) as error:
            raise AltextError(
                f"The pool strategy {type(self.strategy).__name__} has failed: {error}"
            ) from error
