"""What learns and picks in a pool run: a classic classifier on a representation, or altext's own model."""

from typing import Any, Protocol

import numpy as np

from altext.arrays import Floats, Ints
from altext.pool import UNLABELLED, Pool, PoolStrategy
from altext.pool.rounds import PoolRounds
from altext.pool.rows import Matrix, clone_for, readable_by
from altext.pool.strategies import Ranking
from altext.study.components import (
    learner_settings,
    make_classifier,
    make_pool_strategy,
    pool_strategy_settings,
)
from altext.study.runs.trial import Trial
from altext.study.setup import OURS, PoolSetup, Representation


class PoolModel(Protocol):
    """Rows are numbered within the pool. It knows no label but those that it is given."""

    strategy: PoolStrategy

    @property
    def features(self) -> Matrix: ...

    def learn(self, labels: Ints) -> None:
        """A class number for each row of the pool, or UNLABELLED."""

    def pick(self, size: int) -> Ints: ...

    def probabilities(self, rows: Ints) -> Floats: ...

    def predict_test(self) -> Ints: ...


def fitted(classifier: Any, features: Matrix, labels: Ints) -> Any:
    """A copy that has learned from the labelled rows; or None, while they show fewer than two classes."""
    rows = np.flatnonzero(labels != UNLABELLED)
    if len(np.unique(labels[rows])) < 2:
        return None
    copy = clone_for(classifier, len(rows))
    copy.fit(readable_by(copy, features[rows]), labels[rows])
    return copy


class ClassicModel:
    _pool: Pool

    def __init__(self, trial: Trial, setup: PoolSetup) -> None:
        self._classes = len(trial.data.classes)
        self.features, self._test = trial.features(setup.representation)
        self.strategy = make_pool_strategy(setup, self._classes, trial.seed)
        self._unfitted = make_classifier(setup.classifier, self._classes, trial.seed)
        self._points: Floats | None = None

    def learn(self, labels: Ints) -> None:
        classifier = fitted(self._unfitted, self.features, labels)
        self._pool = Pool(self.features, labels, self._classes, classifier, points=self._points)

    def pick(self, size: int) -> Ints:
        rows = self.strategy.pick(self._pool, size)
        # If the strategy had the features reduced, once is enough.
        self._points = vars(self._pool).get("points")
        return rows

    def utilities(self, size: int) -> Floats:
        """For every row. A strategy that has none gives them by the order of its next `size` picks."""
        if isinstance(self.strategy, Ranking):
            return self.strategy.utilities(self._pool, self.features)
        utilities, rows = np.zeros(self.features.shape[0]), self.pick(size)
        utilities[rows] = np.arange(len(rows), 0, -1)
        return utilities

    def probabilities(self, rows: Ints) -> Floats:
        return self._pool.probabilities(self.features[rows])

    def predict_test(self) -> Ints:
        if (classifier := self._pool.classifier) is None:
            # The one class that is known, or no prediction.
            return np.full(self._test.shape[0], self._pool.labels.max())
        return np.asarray(classifier.predict(readable_by(classifier, self._test)), int)


class OurModel:
    """What `altext pool` does in each round, without the bus."""

    def __init__(self, trial: Trial, setup: PoolSetup) -> None:
        self._trial, settings = trial, learner_settings(setup, trial.seed)
        self._texts, self._test = map(trial.data.texts_of, trial.split)
        model, vectors = trial.text_model(settings.model)
        chosen = pool_strategy_settings(setup, len(trial.data.classes), trial.seed)
        self._rounds = PoolRounds(model, settings, self._texts, setup.strategy.use, chosen, vectors=vectors)
        self.strategy = self._rounds.strategy
        self._skimmed = Representation(use=OURS, settings={"reader": "skim", "model": settings.model})

    @property
    def features(self) -> Matrix:
        return self._trial.features(self._skimmed).train

    def learn(self, labels: Ints) -> None:
        classes, rows = self._trial.data.classes, np.flatnonzero(labels != UNLABELLED).tolist()
        self._rounds.teach({row: classes[labels[row]] for row in rows})

    def pick(self, size: int) -> Ints:
        return np.array(self._rounds.pick(size) if size else [], int)

    def probabilities(self, rows: Ints) -> Floats:
        predictor, texts = self._rounds.predictor(), [self._texts[row] for row in rows.tolist()]
        # The model numbers classes as it meets them, and may have been told of some that the data lacks.
        columns = self._trial.numbers(predictor.classes)
        probabilities = np.zeros((len(rows), len(self._trial.data.classes) + 1))
        probabilities[:, columns] = predictor.probabilities(texts)
        return probabilities[:, :-1]

    def predict_test(self) -> Ints:
        return self._trial.numbers(self._rounds.predictor().predict(self._test).labels)
