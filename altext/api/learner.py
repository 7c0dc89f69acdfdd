"""The learner that the services run, with its budget and its labels kept in one object."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from altext.errors import AltextError
from altext.messages import BadRecord, Label, Query, checked_texts, explain
from altext.model.model import Model, Prediction, PredictionList
from altext.model.storage.file import damaged, read_model
from altext.settings import LearnerSettings, checked_settings
from altext.sources.labels import Classes
from altext.sources.table import as_text
from altext.stream.learner import StreamLearner
from altext.stream.ledger import Ledger
from altext.text.documents import LARGEST_BATCH
from altext.text.encoder import Encoder, TextEncoder
from altext.text.identity import mixed_if_over, text_id
from altext.text.model import load_text_model

Answers = Mapping[str, str | int | None] | Iterable[tuple[str, str | int | None]]


class _Saved(BaseModel):
    """The facts from which a learner is derived, as the services derive theirs from the log."""

    settings: LearnerSettings
    credit_units: int
    reviews_seen: int
    history: list[Query | Label]
    recent: list[str]


class Learner:
    """Classifies texts, and asks for the labels that it needs most, within a budget."""

    def __init__(self, **settings: Any) -> None:
        """The keywords are the fields of `altext.settings.LearnerSettings`."""
        checked = checked_settings(settings)
        self._begin(checked, TextEncoder(load_text_model(checked.model)))

    def _begin(self, settings: LearnerSettings, encoder: Encoder) -> None:
        self.settings = settings.model_copy(update={"model": encoder.name})
        self._learner = StreamLearner(encoder, self.settings)
        self._state, self._ledger = self._learner.state, Ledger.opening(settings.warm_up)
        self._history: list[Query | Label] = []
        self._model: Model | None = None

    def read(self, texts: Iterable[str]) -> list[Prediction]:
        """Take the stream's next texts. Each is predicted, earns budget, and may join `queries`."""
        checked, made = checked_texts(texts), PredictionList()
        for start in range(0, len(checked), LARGEST_BATCH):
            batch = checked[start : start + LARGEST_BATCH]
            decided = self._learner.decide(batch, [self._ledger] * len(batch))
            self._history += [ask.query for ask in decided.asks]
            self._model = None
            made += PredictionList.of(
                batch, decided.classes, decided.probabilities, (ask.row for ask in decided.asks)
            )
        return made

    @property
    def queries(self) -> list[str]:
        """The texts that wait for a label, most useful first."""
        return [self._state.text(query.id) for query in self._state.queries.by_usefulness()]

    def teach(self, answers: Answers) -> None:
        """Learn labels for any texts, asked about or not. The latest stands, and None withdraws one."""
        pairs = list(answers.items() if hasattr(answers, "items") else answers)
        if any(isinstance(pair, str) for pair in pairs):
            raise AltextError("Expected a dict from texts to labels, or pairs of a text and a label.")
        texts, spelled = checked_texts(text for text, _ in pairs), Classes(None, self.classes)
        # NaN is no label, but a string such as 'n/a' is one.
        labels = [spelled[as_text(v)] or (v.strip() if isinstance(v, str) else "") or None for _, v in pairs]
        given = mixed_if_over(self.settings.window, list(zip(texts, labels, strict=True)))
        messages = [_label(text, label=label, retract=not label) for text, label in given]
        try:
            self._state.add_answers(given)
        except BadRecord as error:
            raise AltextError(f"The label {error}.") from None
        if messages:
            self._history += messages
            self._model = None

    def skip(self, texts: Iterable[str]) -> None:
        """Close these queries with no label. What they cost stays spent."""
        for message in [
            _label(text, skip=True) for text in checked_texts(texts) if text_id(text) in self._state.pending
        ]:
            self._state.add_label(message)
            self._history.append(message)

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """Classify texts without learning from them or asking about them."""
        return self.model.predict(texts)

    @property
    def classes(self) -> tuple[str, ...]:
        return self._learner.trainer.classes(self._state)

    @property
    def labels(self) -> dict[str, str]:
        """Each text that has a label, with that label."""
        latest = {
            text_id(each.text): each.text for each in self._history if isinstance(each, Label) and each.text
        }
        return {latest[key]: label for key, label in self._state.labels.items()}

    @property
    def model(self) -> Model:
        """The classifier as it stands. It holds no text, and later learning leaves it alone."""
        self._model = self._model or self._learner.trainer.model(self._state)
        return self._model

    def save(self, path: str | PathLike[str]) -> None:
        """The file holds the labelled and the recent texts. `learner.model.save` writes one without."""
        saved = _Saved(
            settings=self.settings,
            credit_units=self._ledger.units,
            reviews_seen=self._learner.reviews_seen,
            history=self._history,
            recent=[each.text for each in self._learner.trainer.sample.documents()],
        )
        self.model.save(path, learner=saved.model_dump(mode="json"))

    @classmethod
    def load(cls, path: str | PathLike[str], *, model: str | None = None) -> Self:
        """It predicts exactly as it did, until it reads or is taught. `model` is as for `Model.load`."""
        stored = read_model(file := Path(path), model, threads=1)
        if stored.learner is None:
            raise AltextError(
                f"{file} can predict, but holds no labels to go on from. Use altext.Model.load."
            )
        loaded = cls.__new__(cls)
        try:
            saved = _Saved.model_validate(stored.learner)
            loaded._begin(saved.settings, stored.encoder)
            loaded._restore(saved)
        except (ValidationError, BadRecord):
            raise damaged(file) from None
        loaded._model = Model(stored.encoder, stored.classifier)
        return loaded

    def _restore(self, saved: _Saved) -> None:
        self._ledger, self._history = Ledger(saved.credit_units), saved.history
        for message in saved.history:
            if isinstance(message, Query):
                self._state.add_query(message)
            else:
                self._state.add_label(message)
        self._learner.resume(saved.recent)
        self._learner.reviews_seen = saved.reviews_seen


def _label(text: str, **says: Any) -> Label:
    try:
        return Label(text=text, **says)
    except ValidationError as error:
        problem = explain(error) if text.strip() else "it is blank"
        raise AltextError(f"The text {text!r:.80} cannot be labelled: {problem}.") from None
