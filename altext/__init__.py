"""Streaming active learning for text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from altext.errors import AltextError

if TYPE_CHECKING:
    from altext.api.estimator import TextClassifier
    from altext.api.learner import Learner
    from altext.model.model import Model, Prediction
    from altext.sources import read_source

__all__ = ["AltextError", "Learner", "Model", "Prediction", "TextClassifier", "read_source"]

_MODULES = {
    "Learner": "altext.api.learner",
    "Model": "altext.model.model",
    "Prediction": "altext.model.model",
    "TextClassifier": "altext.api.estimator",
    "read_source": "altext.sources",
}


def __getattr__(name: str) -> Any:
    """The numerical libraries take a second or two to load, and most commands need none."""
    if name not in _MODULES:
        raise AttributeError(f"module 'altext' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
