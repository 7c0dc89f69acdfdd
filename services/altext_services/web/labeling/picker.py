"""Chooses which rows of a file to ask about next, with the newest model."""

import random
import time

from altext.messages import Query
from altext.model.model import Model
from altext.pool.selector import Selector, Taken, predicted_queries
from altext_services.options import Settings
from altext_services.project.index import Index
from altext_services.web.labeling.label_writer import LabelWriter
from altext_services.web.labeling.refiller import QueueRefiller

CANDIDATES = 2000
AUDITS_IN_STOCK = 3


class Picker:
    def __init__(
        self, settings: Settings, label_writer: LabelWriter, index: Index, refiller: QueueRefiller
    ) -> None:
        self.fitted_on: object = None
        """What the model that made the last picks was fitted on."""
        self._label_writer, self._index, self._refiller = label_writer, index, refiller
        self._model: Model | None = None
        self._seed = settings.seed
        strategy = settings.pool_strategy, settings.pool_strategy_settings
        self._selector = Selector(*strategy, first=settings.first_batch, seed=settings.seed)

    def follow(self, model: Model, fitted_on: object) -> None:
        """Stock the refiller with the most useful queries and a few audits, if it has a use for them."""
        if not (size := self._refiller.wanted(is_newer=model is not self._model)):
            return
        with self._label_writer.facts() as facts:
            taken = Taken.of(facts.state)
        drawn = self._index.texts.sample(CANDIDATES, random.Random(f"{self._seed} {taken.counts}"))
        new = [each for each in drawn if taken.is_new(each.key)]
        picks = self._selector.pick(model, taken, new, size, time.time())
        audits: list[Query] = predicted_queries(model, new[:AUDITS_IN_STOCK], "audit", taken.drifts)
        self._refiller.stock(picks, [each for each in audits if each.label is not None])
        if drawn:
            self._model, self.fitted_on = model, fitted_on
