"""One file for a model: a NumPy archive of plain arrays, one of which is a header in JSON. No pickle."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, JsonValue

from altext.errors import AltextError
from altext.results.replacing import replacing

FORMAT = 1
HEADER = "altext"

Arrays = Mapping[str, NDArray[Any]]


class _Version(BaseModel):
    kind: Literal["altext model"] = "altext model"
    format: int = FORMAT


class Header(_Version):
    text_model: str
    probe: list[float]
    """The text model's vector for a fixed sentence. Unlike a name, it says how the model reads."""
    learner: JsonValue = None
    """What a learner needs in order to go on. A model for predicting has none, and so no text."""


def write_model(path: Path, header: Header, arrays: Arrays) -> None:
    with replacing(path) as file:
        encoded = np.frombuffer(header.model_dump_json().encode(), np.uint8)
        np.savez_compressed(file, allow_pickle=False, **{HEADER: encoded}, **arrays)


def read_model(path: Path) -> tuple[Header, Arrays]:
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise _foreign(path)
            file.seek(0)
            archive = np.load(file, allow_pickle=False)
            if HEADER not in archive:
                raise _foreign(path)
            header = archive[HEADER].tobytes()
            if (found := _Version.model_validate_json(header).format) > FORMAT:
                raise AltextError(f"{path} has format {found}, and this altext reads {FORMAT}. Upgrade it.")
            return Header.model_validate_json(header), {
                name: archive[name] for name in archive if name != HEADER
            }
    except OSError as error:
        raise AltextError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        raise damaged(path) from None


def damaged(path: Path) -> AltextError:
    return AltextError(f"{path} is damaged or incomplete. Copy or export the model again.")


def _foreign(path: Path) -> AltextError:
    return AltextError(f"{path} is not an altext model. 'altext export model' writes one.")
