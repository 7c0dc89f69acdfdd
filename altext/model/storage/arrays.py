"""A classifier as named arrays, which can be stored without pickle and mean the same on any machine."""

from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from altext.arrays import Floats
from altext.model.classifier import Classifier

Arrays = dict[str, NDArray[Any]]
# In memory these lie along the encoder's own axes.
EMBEDDINGS = tuple(
    f"skim.projection.{name}" for name in ("vocabulary.centre", "archive.embeddings", "window.embeddings")
)


def to_arrays(classifier: Classifier, axes: Floats) -> Arrays:
    return in_shared_coordinates(flatten(classifier), axes)


def from_arrays(arrays: Arrays, axes: Floats) -> Classifier:
    """Raises KeyError if an array is missing. Only the classifier's type hints decide what is built."""
    own = {name: (axes.T @ arrays[name]).astype(np.float32) for name in EMBEDDINGS if name in arrays}
    classifier: Classifier = _build(Classifier, arrays | own, "")
    return classifier


def in_shared_coordinates(arrays: Arrays, axes: Floats) -> Arrays:
    return arrays | {name: axes @ arrays[name] for name in EMBEDDINGS if name in arrays}


def flatten(value: Any, name: str = "") -> Arrays:
    """Each array is named by the path of fields that leads to it. None is left out."""
    if not is_dataclass(value):
        return {} if value is None else {name: np.asarray(value)}
    parts = (flatten(getattr(value, field.name), _path(name, field.name)) for field in fields(value))
    return {path: array for part in parts for path, array in part.items()}


def _build(kind: Any, arrays: Arrays, name: str) -> Any:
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
