"""Nested dataclasses as named arrays, which can be stored without pickle."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Kind = TypeVar("Kind")


def flatten(value: Any, name: str = "") -> dict[str, NDArray[Any]]:
    """Each array is named by the path of fields that leads to it. None is left out."""
    if not is_dataclass(value):
        return {} if value is None else {name: np.asarray(value)}
    parts = (flatten(getattr(value, field.name), _path(name, field.name)) for field in fields(value))
    return {path: array for part in parts for path, array in part.items()}


def unflatten(kind: type[Kind], arrays: Mapping[str, NDArray[Any]]) -> Kind:
    """Only the type hints of `kind` decide what is built."""
    built: Kind = _build(kind, arrays, "")
    return built


def _build(kind: Any, arrays: Mapping[str, NDArray[Any]], name: str) -> Any:
    if NoneType in get_args(kind):
        present = any(path == name or path.startswith(f"{name}.") for path in arrays)
        return _build(get_args(kind)[0], arrays, name) if present else None
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{f.name: _build(hints[f.name], arrays, _path(name, f.name)) for f in fields(kind)})
    if kind in (int, float) or get_origin(kind) is tuple:
        return kind(arrays[name].tolist())
    # A copy, since compiled loops take neither read-only nor strided arrays.
    return np.array(arrays[name], order="C")


def _path(name: str, field: str) -> str:
    return f"{name}.{field}" if name else field
