"""Every bundled study, at a tiny size."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from altext.sources.formats.built_in import BUILT_IN
from altext.stream.strategies.library import STRATEGIES
from altext.study.conduct import conduct_study
from altext.study.config import bundled_studies, load_study
from altext.study.reporting.animation import play_dual
from tests.harness import write_csv
from tests.reviews import labelled_reviews

TINY = {"initial": 8, "batch": 6, "rounds": 2}


def shrunk(arm):
    setup = arm.setup
    sizes = {key: size for key, size in TINY.items() if isinstance(getattr(setup, key, None), int)}
    sizes = {key: min(size, getattr(setup, key)) for key, size in sizes.items()}
    return replace(arm, setup=setup.model_copy(update=sizes))


def test_there_are_eight_and_each_answers_to_its_number_and_name():
    assert [name[0] for name in bundled_studies()] == list("12345678")
    assert {load_study(name).path for name in ("2", "pool", "2-pool", "2-pool.yaml")} == {
        bundled_studies()["2-pool"]
    }


@pytest.mark.parametrize("name", bundled_studies())
def test_it_runs_with_the_textbook_beside_ours(name, tmp_path):
    assert load_study(name).config.source in BUILT_IN
    rows = [(*row, f"2020-01-{number % 28 + 1:02}") for number, row in enumerate(labelled_reviews(60))]
    source = write_csv(tmp_path / "reviews.csv", rows, ("text", "label", "date"))
    study = load_study(name, {"source": str(source), "seeds": 1})
    blobs = study.config.animation and study.config.animation.model_copy(update={"queries": 3})
    config = study.config.model_copy(update={"animation": blobs})
    study = replace(study, config=config, arms=tuple(map(shrunk, study.arms)))

    conduct_study(study, out := tmp_path / "out", jobs=1)

    with (out / "results.csv").open(encoding="utf-8-sig") as file:
        results = list(csv.DictReader(file))
    assert [row["arm"] for row in results] == [arm.name for arm in study.arms]
    ours = [float(row["accuracy"]) for row in results if row["group"].startswith("ours")]
    assert 0 < len(ours) < len(results)
    assert np.mean(ours) > 0.75
    assert ("data:image/gif" in (out / "report.html").read_text(encoding="utf-8")) == bool(blobs)
    if blobs:
        with Image.open(out / "dual.gif") as gif:
            assert gif.n_frames == 4


def test_the_stream_study_has_every_strategy_of_scikit_activeml():
    textbook = {arm.setup.strategy.use for arm in load_study("1").only(["textbook"]).arms}
    assert textbook == STRATEGIES.keys() - {"default", "random"}


def test_dual_on_the_blobs_changes_phase_once_and_learns():
    *_, scenes = play_dual(load_study("7").config.animation)
    phases = [scene.phase for scene in scenes]
    assert phases == sorted(phases) and set(phases) == {"density-weighted", "mixed"}
    assert [(scene.labels >= 0).sum() for scene in scenes] == list(range(21))
    assert scenes[-1].accuracy > scenes[0].accuracy
