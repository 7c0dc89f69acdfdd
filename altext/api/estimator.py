"""altext's classifier as a scikit-learn estimator over raw texts."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.messages import checked_texts
from altext.model.trainer import Trainer
from altext.settings import DEFAULT_MODEL, MAX_CLASSES, checked_settings
from altext.text.encoder import TextEncoder
from altext.text.model import load_text_model


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns from every label that it is given. Texts whose label is None or NaN count as unlabelled.

    The parameters are the learner's settings of the same names, and `random_state` is its seed.
    """

    def __init__(
        self,
        *,
        close_read: float = 0.25,
        window: int = 1000,
        model: str = DEFAULT_MODEL,
        random_state: int = 0,
    ) -> None:
        self.close_read = close_read
        self.window = window
        self.model = model
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def fit(self, X: Iterable[str], y: ArrayLike) -> Self:
        # As objects, or a NaN among names would become the class 'nan'.
        texts, targets = _texts(X), column_or_1d(np.asarray(y, dtype=object), warn=True)
        check_consistent_length(texts, targets)
        labelled = [row for row, target in enumerate(targets) if not _is_missing(target)]
        given = np.array(targets[labelled].tolist())
        check_classification_targets(given)
        classes, numbers = np.unique(given, return_inverse=True)
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise ValueError(f"Expected 2 to {MAX_CLASSES} classes, and y has {len(classes)} class(es).")

        parameters = self.get_params()
        seed = parameters.pop("random_state") or 0
        try:
            settings = checked_settings(parameters | {"seed": seed})
        except AltextError as error:
            raise ValueError(str(error)) from None
        # The newest labels count most, and data sets are often sorted by class.
        random = np.random.default_rng(seed)
        state, trainer = ProjectState(), Trainer(TextEncoder(load_text_model(self.model)), settings)
        state.add_answers(
            [(texts[labelled[row]], str(numbers[row])) for row in random.permutation(len(labelled))]
        )
        trainer.resample_at_random(texts, random)
        self.model_ = trainer.model(state)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Iterable[str]) -> NDArray[np.float64]:
        """(texts, classes), in the order of `classes_`."""
        check_is_fitted(self)
        names = list(map(str, range(len(self.classes_))))
        rows = [
            [made.probabilities.get(name, 0.0) for name in names] for made in self.model_.predict(_texts(X))
        ]
        probabilities = np.array(rows).reshape(-1, len(names))
        normalised: NDArray[np.float64] = probabilities / probabilities.sum(axis=1, keepdims=True)
        return normalised

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels


def _texts(X: Any) -> list[str]:
    """A transformer before this one may hand over a table of one column."""
    try:
        return checked_texts(np.asarray(X)[:, 0] if getattr(X, "shape", ())[1:] == (1,) else X)
    except AltextError as error:
        raise ValueError(str(error)) from None


def _is_missing(target: Any) -> bool:
    # pandas' NA cannot be compared, not even with itself.
    return target is None or str(target) == "<NA>" or bool(target != target)
