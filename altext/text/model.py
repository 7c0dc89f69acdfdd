"""The pretrained text model that both readers share: fetched, prepared once, and loaded."""

import hashlib
import json
import os
import shutil
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from altext.arrays import TINY, Floats, Ints
from altext.errors import AltextError
from altext.text.cache import build_once, lasting_name
from altext.text.convert import TOKEN_EMBEDDINGS, read_weights, save_encoder
from altext.text.download import Progress, model_file
from altext.text.table import CARRIER, distil_table
from altext.text.tokens import Tokeniser
from altext.text.transformer import Transformer

ALIASES = {"multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
# Part of each cache entry's name: raise it when a prepared model's files change.
PREPARATION = 3


@dataclass(frozen=True)
class TextModel:
    name: str
    folder: Path
    threads: int

    @property
    def fingerprint(self) -> str:
        return self.folder.name

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return Tokeniser(self.folder / "tokenizer.json")

    @cached_property
    def table(self) -> tuple[Ints, Floats]:
        """A static int8 vector for each token, and the factor that scales it."""
        return np.load(self.folder / "table.npy"), np.load(self.folder / "scales.npy")

    @cached_property
    def axes(self) -> Floats:
        """The table's, as orthonormal columns in the transformer's coordinates."""
        axes: Floats = np.load(self.folder / "axes.npy")
        return axes

    @cached_property
    def digest(self) -> str:
        return (self.folder / "digest.txt").read_text()

    @cached_property
    def transformer(self) -> Transformer:
        return Transformer(self.folder / "encoder", self.threads)

    @cached_property
    def opening(self) -> list[int]:
        """The ids that come before each text's own."""
        prompt = (self.folder / "prompt.txt").read_text()
        return [self.tokeniser.start, *self.tokeniser.encode([prompt])[0].tolist()]


def load_text_model(name: str, *, threads: int = 1, progress: Progress | None = None) -> TextModel:
    """Load a model by hub name, alias or folder. Only the first use downloads and prepares it."""
    source = ALIASES.get(name, name)
    report = progress or (lambda step, done, total: None)
    folder = build_once(_entry_name(source), lambda draft: _prepare(source, draft, report))
    return _shared(lasting_name(name), folder, threads)


# Many models, such as the folds of a cross-validation, load one transformer between them.
_shared = lru_cache(maxsize=2)(TextModel)


def _entry_name(name: str) -> str:
    identity = f"{PREPARATION} {name}"
    if Path(name).is_dir():
        # A folder can be filled anew, as by fine-tuning.
        files = sorted(Path(name).resolve().iterdir())
        identity = f"{PREPARATION} {[(str(file), file.stat().st_mtime_ns) for file in files]}"
    return f"model-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"


def _prepare(name: str, draft: Path, progress: Progress) -> None:
    try:
        config = json.loads(model_file(name, "config.json", progress).read_bytes())
        kind = config.get("model_type"), config.get("hidden_act")
        if kind != ("bert", "gelu"):
            raise AltextError(
                f"The model {name!r} has type {kind[0]!r} and activation {kind[1]!r}. "
                "Only 'bert' models with 'gelu' can be used; choose another --model."
            )
        shutil.copyfile(model_file(name, "tokenizer.json", progress), draft / "tokenizer.json")
        weights = read_weights(checkpoint := model_file(name, "model.safetensors", progress))
        save_encoder(config, weights, draft / "encoder")
        # The e5 models were trained with this prompt before every text.
        (draft / "prompt.txt").write_text("query:" if "e5" in Path(name).name.lower().split("-") else "")
        model = TextModel(name, draft, threads=min(os.cpu_count() or 1, 8))
        before, after = (ids.tolist() for ids in model.tokeniser.encode(CARRIER))
    except (KeyError, ValueError, SafetensorError) as error:
        raise AltextError(f"The files of the model {name!r} are damaged or incomplete: {error!r}") from error

    table, axes = distil_table(
        model.tokeniser.vocabulary(),
        weights[TOKEN_EMBEDDINGS],
        lambda tokens: model.transformer.embed(
            [[*model.opening, *before, token, *after, model.tokeniser.end] for token in tokens]
        ),
        lambda done, total: progress("Preparing the text model (once)", done, total),
    )
    # Skimming is bound by how fast the table's rows come from memory.
    scales = np.abs(table).max(axis=1) / 127 + TINY
    np.save(draft / "table.npy", np.round(table / scales[:, None]).astype(np.int8))
    np.save(draft / "scales.npy", scales)
    # Orthonormal in double precision, so that weights pass through a model file without a bit changing.
    left, _, right = np.linalg.svd(axes.astype(float), full_matrices=False)
    np.save(draft / "axes.npy", left @ right)
    content = b"".join(
        file.read_bytes() for file in (checkpoint, draft / "tokenizer.json", draft / "prompt.txt")
    )
    (draft / "digest.txt").write_text(hashlib.sha256(content).hexdigest())
