import csv
import json
import re
import signal

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from scipy import stats

from altext.study.conduct import conduct_study
from altext.study.config import load_study
from altext.study.reporting.statistics import holm
from tests.harness import eventually
from tests.reviews import labelled_reviews

OWN_CLASSES = """
import pathlib, time
import numpy as np
from sklearn.naive_bayes import GaussianNB
from altext.pool import PoolStrategy

class Letters:
    def fit(self, texts):
        return self
    def transform(self, texts):
        return [[text.count(letter) for letter in "abcdefghilmnoprstuw"] for text in texts]

class Bayes(GaussianNB):
    pass

class InOrder(PoolStrategy):
    def __init__(self, random_state=None):
        super().__init__(random_state)
        self.seed = random_state
    def choose(self, pool, size):
        while self.seed == 2 and pathlib.Path("hold").exists():
            time.sleep(0.1)
        return pool.candidates[:size]
"""


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_own_classes_on_two_cores_stopped_and_resumed(altext, study_file, tmp_path):
    (tmp_path / "research.py").write_text(OWN_CLASSES)
    own = {"representation": "research:Letters", "classifier": "research:Bayes"}
    path = study_file(**own, strategy=["random", "research:InOrder"], seeds=3, rounds=2)
    out = tmp_path / "altext-studies" / "mine"

    (tmp_path / "hold").touch()
    running = altext.start("study", path, "--jobs", 2)
    eventually(lambda: len(list(out.glob("runs/*.json"))) == 5 or running.process.poll() is not None)
    assert "goes on from here" in running.stop(signal.SIGTERM, 130).stderr
    (tmp_path / "hold").unlink()

    printed = altext.json("study", path)
    assert printed["new_runs"] == 1
    assert [(arm["arm"], arm["labels"]) for arm in printed["arms"]] == [
        ("random", 30),
        ("research:InOrder", 30),
    ]
    record = json.loads(next(out.glob("runs/*.json")).read_text())
    assert len(record["answers"]) == 30
    assert {"altext", "scikit-learn", "scikit-activeml", "research:Bayes"} <= record["versions"].keys()

    # An edit to the researcher's code makes its runs stale. One process then repeats what two did.
    resumed = [(out / name).read_bytes() for name in ("curves.csv", "queries.csv")]
    (tmp_path / "research.py").write_text(OWN_CLASSES + "# edited\n")
    assert altext.json("study", path, "--jobs", 1)["new_runs"] == 6
    assert [(out / name).read_bytes() for name in ("curves.csv", "queries.csv")] == resumed


def test_the_bundled_studies_are_listed_and_a_wrong_name_is_refused(altext):
    assert "7-dual" in altext.run("study").stdout
    assert "The bundled ones: 1-stream" in altext.refusal("study", "nine")


def test_only_what_has_changed_is_run_again(run, tmp_path):
    keys = {"strategy": ["random", "margin"], "rounds": 1}
    assert [run(**keys).new_runs, run(**keys).new_runs] == [2, 0]
    assert run(**keys, seeds=2, title="Another").new_runs == 2
    for path in (tmp_path / "runs").iterdir():
        path.write_bytes(path.read_bytes()[:50])
    assert run(**keys).new_runs == 2
    assert run(**keys | {"rounds": 2}).new_runs == 2
    assert run(labelled_reviews(120, seed=1), **keys).new_runs == 2


def test_the_tests_pair_each_arm_with_its_baseline(study_file, tmp_path):
    strategies = ["random", "margin", "core-set"]
    path = study_file(source="rotten-tomatoes", data={"limit": 300}, strategy=strategies, seeds=4, rounds=2)
    conduct_study(load_study(str(path)), tmp_path, jobs=1)
    results = table(tmp_path / "results.csv")
    random, *others = ([float(row["area"]) for row in results if row["arm"] == name] for name in strategies)
    tests = table(tmp_path / "tests.csv")
    *single, pooled = [row for row in tests if row["measure"] == "area"]

    for row, areas in zip([*single, pooled], [*others, np.mean(others, axis=0)], strict=True):
        assert float(row["difference"]) == pytest.approx(np.mean(areas) - np.mean(random), abs=1e-5)
        assert float(row["p"]) == pytest.approx(stats.ttest_rel(areas, random).pvalue, abs=1e-3)
    family = [row for row in tests if row["pooled"] == "false"]
    assert len(family) == 12
    adjusted = holm([float(row["p"]) for row in family])
    assert [float(row["p_holm"]) for row in family] == pytest.approx(adjusted, abs=1e-4)


def test_the_report_stands_alone_and_shows_names_as_text(study_file, tmp_path, program):
    names = {"good": "<img src=x>", "bad": "=1+$a$"}
    rows = [(text, names[label]) for text, label in labelled_reviews(80)]
    arms = [{"name": "</table><script>$x^$", "strategy": ["random", "margin"]}]
    path = study_file(rows, title="<b>Mine</b>", arms=arms, seeds=2, rounds=2, stopping={"steady": "kappa"})
    conduct_study(load_study(str(path)), tmp_path, jobs=1)
    assert {row["label"] for row in table(tmp_path / "queries.csv")} == {"<img src=x>", "'=1+$a$"}

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program("chromium")) as browser,
    ):
        page, fetched = browser.new_page(viewport={"width": 400, "height": 800}), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(address := (tmp_path / "report.html").as_uri())
        assert [url for url in fetched if not url.startswith("data:")] == [address]
        assert page.inner_text("h1") == "<b>Mine</b>"
        assert "</table><script>$x^$" in page.inner_text("#results")
        assert "<img src=x>" in page.inner_text("#confusion")
        assert "steady" in page.inner_text("#stopping")
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_with_many_classes_the_report_lists_the_commonest_mistakes(study_file, tmp_path):
    # Only the twins cannot be told apart.
    words = {f"class{n}": f"word{n}" for n in range(12)} | {"castor": "twin", "pollux": "twin"}
    rows = [(f"{word} {'!' * n}", name) for name, word in words.items() for n in range(20)]
    conduct_study(load_study(str(study_file(rows, initial="all"))), tmp_path, jobs=1)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    mistakes = re.findall(r'<tr><th>(\w+)</th><td class="word">(\w+)</td>', page)
    assert mistakes and all(set(pair) == {"castor", "pollux"} for pair in mistakes)
