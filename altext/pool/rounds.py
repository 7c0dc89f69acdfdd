"""Pool rounds with our own model and no bus. The same seed gives the same rounds."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.messages import BadRecord, Label, Query
from altext.pool.fitter import Fitter
from altext.pool.selector import Selector
from altext.pool.shortlist import Offer
from altext.settings import LearnerSettings
from altext.stream.learner import HORIZON
from altext.stream.predictor import Predictor
from altext.text.close import VectorCache
from altext.text.model import TextModel


class PoolRounds:
    def __init__(
        self,
        model: TextModel,
        settings: LearnerSettings,
        texts: Sequence[str],
        strategy: str = "default",
        strategy_settings: Mapping[str, Any] | None = None,
        *,
        first: Literal["diverse", "random"] = "diverse",
        vectors: VectorCache | None = None,
    ) -> None:
        """`first` is how `pick` begins if nothing has been taught."""
        self._settings, self._texts = settings, texts
        self._selector = Selector(model, strategy, strategy_settings, first=first, seed=settings.seed)
        self._fitter = Fitter(self._selector.model, vectors)
        self.strategy = self._selector.strategy
        recalled = np.random.default_rng(settings.seed).permutation(len(texts))[:HORIZON]
        self._recalled = [texts[row] for row in recalled.tolist()]
        self._queries: list[Query] = []
        self._labels: dict[int, str | None] = {}
        self._predictor: Predictor | None = None

    def pick(self, size: int) -> list[int]:
        """Rows of the texts, the most useful first. None was picked or taught before; a dry pool gives []."""
        offers = (Offer(str(row), text) for row, text in enumerate(self._texts))
        queries = self._selector.pick(self.predictor(), self._state(self._labels), offers, size)
        self._queries += queries
        return [int(query.review) for query in queries]

    def teach(self, labels: Mapping[int, str | None]) -> None:
        """Labels by row, picked or not. The latest for a row stands, and None leaves it without one."""
        known = self._labels | dict(labels)
        self._state(known)
        self._labels, self._predictor = known, None

    def predictor(self) -> Predictor:
        """The model as the labels so far make it."""
        if self._predictor is None:
            self._predictor = self._fitter.fit(self._settings, self._state(self._labels), self._recalled)
        return self._predictor

    def _state(self, labels: Mapping[int, str | None]) -> ProjectState:
        state = ProjectState(self._settings.classes)
        for query in self._queries:
            state.add_query(query)
        try:
            for row, label in labels.items():
                state.add_label(Label.model_construct(text=self._texts[row], label=label, skip=label is None))
        except BadRecord as error:
            raise AltextError(f"The label {error}.") from None
        return state
