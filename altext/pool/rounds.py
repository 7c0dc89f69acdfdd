"""Pool rounds with our own model and no bus. The same seed gives the same rounds."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.messages import BadRecord, Label
from altext.model.model import Model
from altext.model.trainer import Trainer
from altext.pool.selector import Selector, Taken
from altext.pool.shortlist import Offer
from altext.settings import LearnerSettings
from altext.text.close import VectorCache
from altext.text.encoder import TextEncoder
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
        self._texts, self._state = texts, ProjectState(settings.classes)
        self._selector = Selector(strategy, strategy_settings, first=first, seed=settings.seed)
        self.strategy = self._selector.strategy
        self._trainer = Trainer(TextEncoder(model, vectors), settings)
        self._trainer.resample_at_random(texts, np.random.default_rng(settings.seed))
        self._model: Model | None = None

    def pick(self, size: int) -> list[int]:
        """Rows of the texts, the most useful first. None was picked or taught before; a dry pool gives []."""
        offers = (Offer(str(row), text) for row, text in enumerate(self._texts))
        queries = self._selector.pick(self.predictor(), Taken.of(self._state), offers, size)
        for query in queries:
            self._state.add_query(query)
        return [int(query.review) for query in queries]

    def teach(self, labels: Mapping[int, str | None]) -> None:
        """Labels by row, picked or not. The latest for a row stands, and None leaves it without one."""
        answers = [(self._texts[row], label) for row, label in labels.items()]
        try:
            self._state.add_answers(answers)
        except BadRecord as error:
            raise AltextError(f"The label {error}.") from None
        for text in (text for text, label in answers if label is None):
            self._state.add_label(Label.model_construct(text=text, skip=True))
        self._model = None

    def predictor(self) -> Model:
        """The model as the labels so far make it."""
        self._model = self._model or self._trainer.model(self._state)
        return self._model
