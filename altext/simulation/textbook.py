"""scikit-activeml's loop, as the textbook runs it. Only the strategy's soft budget limits what it asks."""

from typing import Any

import numpy as np
from sklearn.base import clone

from altext.pool.rows import Matrix, readable_by
from altext.stream.strategies.adapter import with_known_arguments


class TextbookLoop:
    """The classifier is fitted on the labels among the latest `window` reviews."""

    def __init__(self, classifier: Any, strategy: Any, features: Matrix, window: int) -> None:
        self.labels: dict[int, int] = {}
        """By place in the stream, in order. The caller adds those that it pays for."""
        self._unfitted, self._features, self._size = classifier, features, window
        self._query, self._update = map(with_known_arguments, (strategy.query, strategy.update))
        self._window: list[int] | None = None

    def step(self, place: int) -> tuple[Any, Matrix, bool]:
        """The classifier for this review, its row of features, and whether the strategy wants its label."""
        window = [each for each in list(self.labels)[-self._size :] if each >= place - self._size]
        # Unlabelled reviews hold places in the window but cast no votes, so most refits would change nothing.
        if window != self._window:
            # scikit-activeml cannot take an empty window, but it can take one unlabelled review.
            self._X = readable_by(self._unfitted, self._features[window or [place]])
            self._y = np.array([float(self.labels[each]) for each in window] or [np.nan])
            self._classifier, self._window = clone(self._unfitted).fit(self._X, self._y), window
        row = readable_by(self._unfitted, self._features[[place]])
        picked, utilities = self._query(
            candidates=row, clf=self._classifier, X=self._X, y=self._y, return_utilities=True
        )
        self._update(
            candidates=row, queried_indices=picked, budget_manager_param_dict={"utilities": utilities}
        )
        return self._classifier, row, len(picked) > 0
