"""Model files from earlier releases, and from other processors. Never write the samples again."""

import csv
import json
import platform
import sys
from pathlib import Path

import numpy as np
import pytest

from altext import AltextError, Learner, Model, read_source
from altext.model.storage import format_1
from altext.settings import DEFAULT_MODEL
from altext.text.cache import cache_folder
from altext.text.encoder import TextEncoder
from altext.text.model import load_text_model
from tests.reviews import labelled_reviews

SAMPLES = Path(__file__).with_name("samples")
with (SAMPLES / "format-1-vnni.csv").open() as file:
    ON_VNNI = list(csv.DictReader(file))
PROBES = ["A superb and charming trip.", "The soup was dreadful.", "It was a hotel.", ""]
# What each file gave for "good" in the release that wrote it: the second with VNNI, and the others without.
FORMAT_1 = {
    "format-1.altext": (PROBES, [0.92, 0.03, 0.49, 0.2]),
    "format-1-vnni.altext": (
        [row["text"] for row in ON_VNNI],
        [abs((row["label"] == "bad") - float(row["confidence"])) for row in ON_VNNI],
    ),
    "format-1-learner.altext": (PROBES, [0.999, 0.013, 0.544, 0.453]),
}
PREDICT = """
import altext, json, sys
made = altext.Model.load(sys.argv[1]).predict(json.load(open(sys.argv[2])))
print(json.dumps([each.probabilities for each in made]))
"""
PLAIN = {"CT2_FORCE_CPU_ISA": "AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2", "OPENBLAS_CORETYPE": "Haswell"}
OLDER = {"CT2_FORCE_CPU_ISA": "AVX", "ONEDNN_MAX_CPU_ISA": "AVX", "OPENBLAS_CORETYPE": "Sandybridge"}


@pytest.mark.parametrize("name", FORMAT_1)
def test_a_file_of_format_1_predicts_as_it_did_and_can_be_saved_anew(name, tmp_path):
    texts, expected = FORMAT_1[name]
    made = (model := Model.load(SAMPLES / name)).predict(texts)
    assert [each.probabilities["good"] for each in made] == pytest.approx(expected, abs=0.05)
    model.save(tmp_path / "new.altext")
    assert Model.load(tmp_path / "new.altext").predict(texts) == made


def test_a_learner_of_format_1_keeps_its_labels_and_queries_and_goes_on():
    learner, rows = Learner.load(SAMPLES / "format-1-learner.altext"), labelled_reviews(100, seed=9)
    assert (len(learner.labels), len(learner.queries), learner.classes) == (51, 1, ("good", "bad"))
    assert (
        sum(made.label == label for made, (_, label) in zip(learner.read(dict(rows)), rows, strict=True)) > 95
    )
    assert len(learner.queries) > 5


def test_axes_that_were_turned_round_are_found_and_unknown_ones_refused(tmp_path):
    encoder, signs = TextEncoder(load_text_model(DEFAULT_MODEL)), np.resize([1, -1, -1], 256)
    probe = encoder.skim([format_1.PROBE]).embeddings[0]
    assert np.array_equal(format_1.axes_of(probe * signs, encoder), encoder.axes * signs)
    arrays = dict(np.load(SAMPLES / "format-1.altext"))
    header = json.loads(arrays["altext"].tobytes()) | {"probe": probe[::-1].tolist()}
    np.savez(
        tmp_path / "other.npz", **arrays | {"altext": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    )
    with pytest.raises(AltextError, match="kind of processor"):
        Model.load(tmp_path / "other.npz")


@pytest.fixture
def elsewhere(altext, tmp_path):
    """Predicts as another processor would, with a text model that was prepared there."""
    if platform.machine() != "x86_64":
        pytest.skip("Instruction sets can be forced on x86 alone")
    forced = PLAIN if "vnni" in Path("/proc/cpuinfo").read_text() else OLDER
    env = forced | {"ALTEXT_CACHE": str(cache_folder() / f"forced-{forced['CT2_FORCE_CPU_ISA']}")}

    def predict(path, texts):
        (tmp_path / "texts.json").write_text(json.dumps(texts))
        ended = altext.spawn(sys.executable, "-c", PREDICT, path, "texts.json", env=env).ends()
        (axes,) = Path(env["ALTEXT_CACHE"]).glob(f"{load_text_model(DEFAULT_MODEL).fingerprint}/axes.npy")
        assert not np.allclose(np.load(axes), load_text_model(DEFAULT_MODEL).axes, atol=0.01)
        return json.loads(ended.stdout)

    return predict


@pytest.mark.slow
def test_files_give_the_same_labels_with_other_instructions_but_for_near_ties(elsewhere, tmp_path):
    for name, (texts, expected) in FORMAT_1.items():
        assert [each["good"] for each in elsewhere(SAMPLES / name, texts)] == pytest.approx(
            expected, abs=0.05
        )

    rows, learner = list(read_source("rotten-tomatoes", limit=900)), Learner()
    learner.read(row.text for row in rows[:500])
    learner.teach({row.text: row.label for row in rows[:100]})
    learner.model.save(tmp_path / "here.altext")
    texts = [row.text for row in rows[500:]]
    here = np.array([each.probabilities["positive"] for each in learner.predict(texts)])
    there = np.array([each["positive"] for each in elsewhere(tmp_path / "here.altext", texts)])
    clear = np.abs(here - 0.5) > 0.1
    assert np.mean((here > 0.5)[clear] == (there > 0.5)[clear]) > 0.99
    assert np.abs(here - there).mean() < 0.02
