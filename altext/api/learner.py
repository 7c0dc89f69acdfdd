"""The learner that the services run, with its budget and its labels kept in one object."""

from collections import deque
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from pydantic import BaseModel, ValidationError

from altext.api.inputs import checked_settings, checked_texts
from altext.api.model import Model, Prediction, lasting_name, predictions, shared_text_model
from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.messages import BadRecord, Label, Query, explain
from altext.results.model_file import damaged, read_model
from altext.settings import LearnerSettings
from altext.sources.labels import Classes
from altext.sources.table import as_text
from altext.stream import learner as stream
from altext.stream.ledger import Ledger
from altext.stream.pacing import LARGEST_BATCH
from altext.text.identity import text_id

Answers = Mapping[str, str | int | None] | Iterable[tuple[str, str | int | None]]


class Settings(TypedDict, total=False):
    """`LearnerSettings` as keywords, for type checkers."""

    budget: float
    warm_up: int
    strategy: str
    strategy_settings: dict[str, Any]
    budget_manager: str | None
    budget_manager_settings: dict[str, Any]
    max_pending: int
    stop_when_stable: bool
    window: int
    close_read: float
    model: str
    classes: Iterable[str]
    class_descriptions: dict[str, str]
    seed: int


class _Saved(BaseModel):
    """The facts from which a learner is derived, as the services derive theirs from the log."""

    settings: LearnerSettings
    credit_units: int
    reviews_seen: int
    history: list[Query | Label]
    recent: list[str]


class Learner:
    """Classifies texts, and asks for the labels that it needs most, within a budget."""

    def __init__(self, **settings: Unpack[Settings]) -> None:
        self._begin(checked_settings(settings))
        self._running()

    def _begin(self, settings: LearnerSettings) -> None:
        self.settings = settings.model_copy(update={"model": lasting_name(settings.model)})
        self._state = ProjectState(settings.classes)
        self._ledger = Ledger.opening(settings.warm_up)
        self._history: list[Query | Label] = []
        self._queries: dict[str, Query] = {}
        self._recent: deque[str] = deque(maxlen=stream.HORIZON)
        self._reviews_seen = 0
        self._learner: stream.StreamLearner | None = None
        self._model: Model | None = None

    def read(self, texts: Iterable[str]) -> list[Prediction]:
        """Take the stream's next texts. Each is predicted, earns budget, and may join `queries`."""
        checked, made = checked_texts(texts), []
        for start in range(0, len(checked), LARGEST_BATCH):
            batch = checked[start : start + LARGEST_BATCH]
            decided = self._running().decide(batch, [self._ledger] * len(batch))
            for ask in decided.asks:
                self._history.append(ask.query)
                self._queries[ask.query.id] = ask.query
            self._recent.extend(batch)
            self._reviews_seen += len(batch)
            self._model = None
            asked = (ask.row for ask in decided.asks)
            made += predictions(batch, decided.classes, decided.labels, decided.probabilities, asked)
        return made

    @property
    def queries(self) -> list[str]:
        """The texts that wait for a label, most useful first."""
        return [self._queries[request.id].text for request in self._state.queries.by_usefulness()]

    def teach(self, answers: Answers) -> None:
        """Learn labels for any texts, asked about or not. The latest stands, and None withdraws one."""
        pairs = list(answers.items() if hasattr(answers, "items") else answers)
        if any(isinstance(pair, str) for pair in pairs):
            raise AltextError("Expected a dict from texts to labels, or pairs of a text and a label.")
        texts, spelled = checked_texts(text for text, _ in pairs), Classes(None, self.classes)
        # NaN is no label, but a string such as 'n/a' is one.
        labels = [spelled[as_text(v)] or (v.strip() if isinstance(v, str) else "") or None for _, v in pairs]
        words = [
            _word(text, label=label, retract=not label) for text, label in zip(texts, labels, strict=True)
        ]
        if words:
            self._running().teach(zip(texts, labels, strict=True))
            self._history += words
            self._model = None

    def skip(self, texts: Iterable[str]) -> None:
        """Close these queries with no label. What they cost stays spent."""
        waiting = set(self.queries)
        for word in [_word(text, skip=True) for text in checked_texts(texts) if text in waiting]:
            self._state.add_label(word)
            self._history.append(word)

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """Classify texts without learning from them or asking about them."""
        return self.model.predict(texts)

    @property
    def classes(self) -> tuple[str, ...]:
        return self._learner.classes if self._learner else self.model.classes

    @property
    def labels(self) -> dict[str, str]:
        """Each text that has a label, with that label."""
        words = (word for word in self._history if isinstance(word, Label))
        latest = {text_id(word.text): word.text for word in words if word.text}
        return {latest[key]: label for key, label in self._state.labels.items()}

    @property
    def model(self) -> Model:
        """The classifier as it stands. It holds no text, and later learning leaves it alone."""
        if self._model is None:
            self._model = Model(self._running().predictor().arrays(), self.settings.model)
        return self._model

    def save(self, path: str | PathLike[str]) -> None:
        """The file holds the labelled and the recent texts. `learner.model.save` writes one without."""
        saved = _Saved(
            settings=self.settings,
            credit_units=self._ledger.units,
            reviews_seen=self._reviews_seen,
            history=self._history,
            recent=list(self._recent),
        )
        self.model.save(path, learner=saved.model_dump(mode="json"))

    @classmethod
    def load(cls, path: str | PathLike[str], *, model: str | None = None) -> Self:
        """It predicts exactly as it did, until it reads or is taught. `model` is as for `Model.load`."""
        header, arrays = read_model(file := Path(path))
        if header.learner is None:
            raise AltextError(
                f"{file} can predict, but holds no labels to go on from. Use altext.Model.load."
            )
        loaded = cls.__new__(cls)
        try:
            saved = _Saved.model_validate(header.learner)
            loaded._begin(saved.settings.model_copy(update={"model": model} if model else {}))
            loaded._restore(saved)
        except (ValidationError, BadRecord):
            raise damaged(file) from None
        loaded._model = Model.from_file(file, header, arrays, model=model, threads=1)
        return loaded

    def _restore(self, saved: _Saved) -> None:
        self._ledger, self._reviews_seen = Ledger(saved.credit_units), saved.reviews_seen
        self._history = saved.history
        self._recent.extend(saved.recent)
        for fact in saved.history:
            if isinstance(fact, Query):
                self._queries[fact.id] = fact
                self._state.add_query(fact)
            else:
                self._state.add_label(fact)

    def _running(self) -> stream.StreamLearner:
        """A loaded learner is rebuilt only when it is to learn again."""
        if self._learner is None:
            learner = stream.StreamLearner(
                shared_text_model(self.settings.model), self.settings, state=self._state
            )
            if self._recent or self._history:
                learner.recall(list(self._recent))
                while learner.catch_up():
                    pass
            learner.reviews_seen, self._learner = self._reviews_seen, learner
        return self._learner


def _word(text: str, **says: Any) -> Label:
    try:
        return Label(text=text, **says)
    except ValidationError as error:
        problem = explain(error) if text.strip() else "it is blank"
        raise AltextError(f"The text {text!r:.80} cannot be labelled: {problem}.") from None
