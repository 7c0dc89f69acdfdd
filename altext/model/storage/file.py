"""One file for a model: a NumPy archive of plain arrays, one of which is a header in JSON. No pickle."""

import zipfile
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, JsonValue

from altext.errors import AltextError
from altext.model.classifier import Classifier
from altext.model.storage import format_1
from altext.model.storage.arrays import Arrays, from_arrays, to_arrays
from altext.results.replacing import replacing
from altext.text.encoder import Encoder, TextEncoder
from altext.text.model import load_text_model

FORMAT = 2
HEADER = "altext"


class _Version(BaseModel):
    kind: Literal["altext model"] = "altext model"
    format: int = FORMAT


class Header(_Version):
    text_model: str
    digest: str | None = None
    """The text model's. Format 1 has a `probe` in its place."""
    probe: list[float] | None = None
    learner: JsonValue = None
    """What a learner needs in order to go on. A model for predicting has none, and so no text."""


class StoredModel(NamedTuple):
    encoder: Encoder
    classifier: Classifier
    learner: JsonValue


def write_model(path: Path, encoder: Encoder, classifier: Classifier, learner: JsonValue) -> None:
    header = Header(text_model=encoder.name, digest=encoder.digest, learner=learner)
    encoded = np.frombuffer(header.model_dump_json(exclude={"probe"}).encode(), np.uint8)
    with replacing(path) as file:
        np.savez_compressed(
            file, allow_pickle=False, **{HEADER: encoded}, **to_arrays(classifier, encoder.axes)
        )


def read_model(path: Path, text_model: str | None, threads: int) -> StoredModel:
    """`text_model` takes the place of the one that the file names."""
    header, arrays = _read_archive(path)
    name = text_model or header.text_model
    encoder = TextEncoder(load_text_model(name, threads=threads))
    try:
        if (
            header.format == 1
            and (axes := format_1.axes_of(np.array(header.probe, float), encoder)) is not None
        ):
            arrays = format_1.migrated(arrays, axes)
        elif header.digest != encoder.digest:
            or_else = ", or on a kind of processor that this altext does not know" * (header.format == 1)
            raise AltextError(
                f"{path} was made with another text model than {name!r} is now{or_else}. "
                f"Pass --model with the one that was then {header.text_model!r}."
            )
        return StoredModel(encoder, from_arrays(arrays, encoder.axes), header.learner)
    except (KeyError, ValueError, TypeError, IndexError):
        raise damaged(path) from None


def _read_archive(path: Path) -> tuple[Header, Arrays]:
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
