"""YAML files of settings: the services' own, and those of studies."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic_core import ErrorDetails

from altext.errors import AltextError


def read_yaml(path: Path, example: str, *, as_text: bool = False) -> dict[str, Any]:
    """`example` is a line that the file might hold. With `as_text`, no value is converted."""
    try:
        document = yaml.load(path.read_bytes(), yaml.BaseLoader if as_text else yaml.SafeLoader)
    except OSError as error:
        raise AltextError(f"Cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise AltextError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if as_text and document is None:
        return {}
    if not isinstance(document, dict):
        raise AltextError(f"{path} must hold lines such as {example!r}.")
    return underscored(document)


def underscored(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).replace("-", "_"): value for key, value in mapping.items()}


def wording(
    problem: ErrorDetails, setting: str, known: Iterable[str], spell: Callable[[str], str] = str
) -> str:
    """What is wrong with a `setting`, in a sentence. `spell` writes one of the `known` ones as users do."""
    words = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return words.rstrip(".") + "."
    if problem["type"] == "extra_forbidden":
        return f"{setting} is not a setting.{hint(str(problem['loc'][-1]), known, spell)}"
    if problem["type"] == "missing":
        return f"{setting} is missing."
    return f"{setting} cannot be {problem['input']!r:.80}: {words[0].lower()}{words[1:]}."


def hint(key: str, known: Iterable[str], spell: Callable[[str], str] = str) -> str:
    near = difflib.get_close_matches(key, [name for name in known if name != key], 1)
    return f" Did you mean {spell(near[0])}?" if near else ""
