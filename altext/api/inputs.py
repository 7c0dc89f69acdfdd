"""Checks on what a program hands over."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from altext.errors import AltextError
from altext.messages import Text, explain
from altext.settings import LearnerSettings

_TEXTS = TypeAdapter(list[Text])


def checked_texts(texts: Iterable[str]) -> list[str]:
    # Going through a string gives its letters, and going through a data frame, its columns' names.
    if isinstance(texts, str | bytes) or hasattr(texts, "columns"):
        raise AltextError(f"Expected a list or one column of texts, not a {type(texts).__name__}.")
    try:
        return _TEXTS.validate_python(list(texts))
    except ValidationError as error:
        raise AltextError(f"Text number {explain(error)}.") from None


def checked_settings(settings: Mapping[str, Any]) -> LearnerSettings:
    try:
        return LearnerSettings(**settings)
    except ValidationError as error:
        raise AltextError(f"{explain(error)}.") from None
