"""A folder of prepared files that several processes may fill at the same time."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from altext.errors import AltextError


def cache_folder() -> Path:
    return Path(os.environ.get("ALTEXT_CACHE") or user_cache_path("altext"))


def lasting_name(text_model: str) -> str:
    """A folder must still be found from another working directory."""
    return str(Path(text_model).resolve()) if Path(text_model).is_dir() else text_model


def build_once(name: str, build: Callable[[Path], None]) -> Path:
    """Return the cache entry `name`, which `build` fills if it is missing.

    The entry appears by one rename, so it is whole or absent, however the process ends.
    """
    entry = cache_folder() / name
    if entry.exists():
        return entry
    draft = entry.with_name(f"{name}.draft")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_name(f"{name}.lock")):
            if not entry.exists():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    build(draft)
                    draft.rename(entry)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise AltextError(
            f"Cannot write to the cache {entry.parent}: {error}. Set ALTEXT_CACHE to a folder with room."
        ) from error
    return entry
