"""Classes that a user chooses by name or import path, and builds with settings from a file."""

import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any

import yaml

from altext.errors import AltextError

# altext's to give; a user who set them would only break the cap or the seed.
GIVEN = ("budget", "random_state", "classes", "budget_manager")


def find_class(name: str, known: Mapping[str, Any], what: str) -> Any:
    if found := [kind for known_name, kind in known.items() if known_name.lower() == name.lower()]:
        return found[0]
    if "." not in name and ":" not in name:
        raise AltextError(
            f"There is no {what} {name!r}. Choose one of: {', '.join(known)}; or give package.module:Class."
        )
    try:
        kind = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AltextError(
            f"Cannot import the {what} {name!r}: {error}. Install its package, or add it to PYTHONPATH."
        ) from None
    if not inspect.isclass(kind):
        raise AltextError(f"The {what} {name!r} is not a class.")
    return kind


def build_class(kind: Any, given: Mapping[str, Any], chosen: Mapping[str, Any]) -> Any:
    """`given` is ours, passed where the class takes it. `chosen` is the user's, and is checked."""
    parameters = inspect.signature(kind).parameters
    free = [name for name in parameters if name not in GIVEN]
    if unknown := [name for name in chosen if name not in free]:
        raise AltextError(
            f"{kind.__name__} has no setting {unknown[0]!r}. It has: {', '.join(free) or 'none'}."
        )
    values = {name: _typed(value, parameters[name].default) for name, value in chosen.items()}
    return kind(**{name: value for name, value in given.items() if name in parameters} | values)


def _typed(value: Any, default: Any = None) -> Any:
    """A config file's values arrive as text, and scikit-activeml refuses even 1 where it expects 1.0."""
    if isinstance(value, dict):
        return {key: _typed(each) for key, each in value.items()}
    if isinstance(default, float):
        return float(value)
    return yaml.safe_load(value) if isinstance(value, str) and not isinstance(default, str) else value
