"""Fetch a model's files: the only use of the network in the library."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from httpx2 import HTTPError
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import (
    HFValidationError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from altext.errors import AltextError

Progress = Callable[[str, int, int], None]
"""Called with a step's name, how much of it is done, and its total."""

MODEL_FILES = "config.json, tokenizer.json and model.safetensors"


def model_file(model: str, filename: str, progress: Progress) -> Path:
    """The local path of one file of a model, which is a folder or a name on the Hugging Face hub."""
    if Path(model).is_dir():
        if not (Path(model) / filename).is_file():
            raise AltextError(f"The model folder {model} has no {filename}. It needs {MODEL_FILES}.")
        return Path(model) / filename

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False)
            super().__init__(**options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            progress(f"Downloading {filename}", int(self.n), int(self.total or self.n))

    try:
        return Path(hf_hub_download(model, filename, tqdm_class=Reporter))
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise AltextError(
            f"The model {model!r} is neither a folder nor a public model on huggingface.co. Check --model."
        ) from error
    except RemoteEntryNotFoundError as error:
        raise AltextError(f"The model {model!r} has no {filename}. It needs {MODEL_FILES}.") from error
    except (HTTPError, OSError) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise AltextError(
            f"The text model {model!r} is not cached, and downloading its {filename} failed "
            f"({cause}). Connect to huggingface.co and run this again: it is needed only "
            f"once. Or copy the model's {MODEL_FILES} into a folder and pass that as --model."
        ) from error
