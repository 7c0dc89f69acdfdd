"""The migration of model files from format 1.

Format 1 kept embeddings along the axes that the writer's machine had chosen, and did not say which. Its
`probe`, the embedding of a fixed sentence, tells them apart. They are this machine's own, or one of those in
`format_1_axes.npz`: the default text model's, on x86 with and without VNNI instructions.
"""

from pathlib import Path

import numpy as np

from altext.arrays import Floats, unit_rows
from altext.model.bayes import log_ratios_of
from altext.model.calibration import Calibration, Tempering
from altext.model.parameters import ParzenParameters
from altext.model.parzen import fit_parzen
from altext.model.storage.arrays import Arrays, flatten, in_shared_coordinates
from altext.text.encoder import Encoder

PROBE = "The soup was cold, but 2 kind waiters made up for it."
SAME_AXES = 0.99
# Format 1 did not store these.
PARZEN = ParzenParameters(bandwidth=0.5, prior_labels=40, slope=2, offset_penalty=2, offset_steps=8)
EMBEDDING_WEIGHT = 0.7
NO_TEMPERING = Tempering(power=1, saturation=1e9)


def axes_of(probe: Floats, encoder: Encoder) -> Floats | None:
    """The axes that the file was written in. Another build of LAPACK may have turned any of them round."""
    candidates = [(unit_rows(encoder.skim([PROBE]).embeddings)[0], encoder.axes)]
    with np.load(Path(__file__).with_name("format_1_axes.npz")) as known:
        if known["digest"] == encoder.digest:
            candidates += zip(
                known["probes"], (unit_rows(each.T.astype(float)).T for each in known["axes"]), strict=True
            )
    for own, axes in candidates:
        if own.shape == probe.shape and np.abs(own) @ np.abs(probe) > SAME_AXES:
            return axes * np.where(own * probe < 0, -1, 1)
    return None


def migrated(old: Arrays, axes: Floats) -> Arrays:
    new = {
        "classes": old["classes"],
        "shares": old["shares"],
        "labels": old.get("classifier.labels", np.array(0)),
    }
    new |= flatten(Calibration(float(old["power"]) if "classifier.labels" in old else 1.0), "calibration")
    if "classifier.labels" in old:
        parts = _within(old, "classifier")
        new |= _named("skim.projection", _skim_projection(parts, len(old["classes"])))
        new |= _parzen("skim", _within(parts, "parzen"))
        if close := _within(parts, "close"):
            new |= _named("close.projection", _within(close, "projection") | {"weight": close["say"]})
            new |= _parzen("close", _within(close, "parzen")) | {"close.margin": old["close_margin"]}
    return in_shared_coordinates(new, axes)


def _skim_projection(old: Arrays, classes: int) -> Arrays:
    vocabulary, projection = _within(old, "vocabulary"), _within(old, "projection")
    width, features = len(vocabulary["meaning_sum"]), len(frequency := vocabulary["frequency"])
    new = _named("vocabulary.topics", _within(vocabulary, "themes")) | {
        "vocabulary.columns.features": np.arange(features),
        "vocabulary.idf": np.log((float(vocabulary["reviews"]) + 1) / (frequency + 1)) * (frequency > 1),
        "vocabulary.centre": vocabulary["meaning_sum"] / (vocabulary["reviews"] + 1),
        "vocabulary.embedding_weight": np.array(EMBEDDING_WEIGHT),
        "scale": projection["scale"],
    }
    nothing = {"columns.features": np.zeros(0, int)}
    nothing |= {"grams": np.zeros((0, classes), "f"), "dense": np.zeros((width, classes), "f")}
    for name, weights in (
        ("archive", _within(projection, "archive")),
        ("window", _within(projection, "window") or nothing),
    ):
        if weights:
            weights["embeddings"], weights["topics"] = np.vsplit(weights.pop("dense"), [width])
            new |= _named(name, weights)
    new["window.embeddings"] = new["window.embeddings"] + projection.get("names", 0)

    bayes = _within(old, "bayes")
    # With many classes, several features shared each counter.
    slots = np.arange(features) % bayes["counts"].shape[1]
    used = np.flatnonzero(bayes["counts"].sum(axis=0)[slots])
    return new | {
        "bayes.columns.features": used,
        "bayes.log_ratios": log_ratios_of(bayes["counts"].T[slots[used]], bayes["totals"], smoothing=2),
        "bayes.centre": bayes["centre"],
        "bayes.spread": bayes["spread"] + 0.02,
        "bayes_weight": np.minimum(1.0, bayes["reviews"] / 1000) / (1 + old["labels"] / 5000),
    }


def _parzen(reader: str, old: Arrays) -> Arrays:
    parzen = fit_parzen(old["points"], old["votes"], PARZEN)
    return flatten(parzen, f"{reader}.parzen") | flatten(NO_TEMPERING, f"{reader}.tempering")


def _within(arrays: Arrays, prefix: str) -> Arrays:
    return {
        name.removeprefix(f"{prefix}."): each
        for name, each in arrays.items()
        if name.startswith(f"{prefix}.")
    }


def _named(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": each for name, each in arrays.items()}
