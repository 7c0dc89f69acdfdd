"""Settings come from defaults, then a YAML file, then ALTEXT_* variables, then flags."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from altext.config_files import read_yaml, wording
from altext.errors import AltextError
from altext_services.options import Settings

PREFIX = "ALTEXT_"
# The library reads this one itself.
CACHE_VARIABLE = "ALTEXT_CACHE"


def resolve(flags: BaseModel, config: Path | None, **defaults: Any) -> Settings:
    """Each layer is checked by itself, so that an error can say where the value came from."""
    chosen = defaults
    if config:
        chosen |= _checked(_from_file(config), lambda key: f"{key} in {config}")
    chosen |= _checked(_from_environment(), lambda key: PREFIX + key.upper())
    chosen |= {key: getattr(flags, key) for key in flags.model_fields_set & set(Settings.model_fields)}
    return Settings(**chosen)


def flag_name(key: str) -> str:
    return "--" + key.replace("_", "-")


def refusal(error: ValidationError, name: Callable[[str], str]) -> AltextError:
    problem = error.errors()[0]
    setting = name(str(problem["loc"][0])) if problem["loc"] else ""
    return AltextError(wording(problem, setting, Settings.model_fields, name))


def _checked(values: dict[str, Any], name: Callable[[str], str]) -> dict[str, Any]:
    try:
        Settings.model_validate(values)
    except ValidationError as error:
        raise refusal(error, name) from None
    return values


def _from_environment() -> dict[str, Any]:
    return {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and name != CACHE_VARIABLE and value
    }


def _from_file(path: Path) -> dict[str, Any]:
    # Every value stays text until its setting converts it, so classes such as yes, no and 0 survive.
    document = read_yaml(path, "budget: 0.05", as_text=True)
    return {key: value for key, value in document.items() if value not in ("", "~", "null")}
