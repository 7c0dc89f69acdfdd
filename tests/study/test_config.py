import pytest

from altext.errors import AltextError
from altext.study.config import load_study
from altext.study.runs.runner import run_study
from tests.harness import ROOT, write_csv
from tests.reviews import labelled_reviews


def test_lists_multiply_and_each_arm_meets_its_own_baseline(study_file):
    path = study_file(representation=["counts", "tfidf"], strategy=["random", "margin"], initial=[10, 0.5])
    arms = {arm.name: arm for arm in load_study(str(path)).arms}
    assert len(arms) == 8
    assert arms["counts · initial 0.5 · margin"].baseline == "counts · initial 0.5 · random"
    assert arms["counts · initial 0.5 · random"].baseline is None
    assert arms["counts · initial 0.5 · margin"].setup.initial_labels(100, 80) == 50


def test_our_classifier_runs_once_for_all_representations(study_file):
    path = study_file(representation=["counts", "tfidf"], classifier=["logistic", "ours"], strategy="margin")
    assert [arm.name for arm in load_study(str(path)).arms] == [
        "counts · logistic",
        "ours",
        "tfidf · logistic",
    ]


def test_a_group_overrules_the_file_and_flags_overrule_both(study_file, tmp_path):
    path = study_file(batch=5, data={"limit": 90}, arms=[{"name": "a"}, {"name": "b", "batch": 7}])
    study = load_study(str(path), {"limit": 50, "seeds": 9})
    assert [arm.setup.batch for arm in study.arms] == [5, 7]
    assert (study.config.data.limit, study.config.seeds) == (50, 9)
    assert study.config.source == str(tmp_path / "reviews.csv")
    assert str(tmp_path) not in study.spelled
    assert [arm.name for arm in study.only(["B"]).arms] == ["b"]


def test_settings_arrive_as_scikit_learn_wants_them(run):
    results = run(
        representations={"tfidf": {"use": "tfidf", "settings": {"ngram_range": [1, 2], "max_df": 50}}},
        classifiers={"logistic": {"use": "logistic", "settings": {"tol": "1e-3"}}},
        rounds=1,
    )
    assert results.new_runs == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"stratgy": "margin"}, "stratgy is not a setting of a pool study. Did you mean strategy?"),
        ({"budget": 0.1}, "budget is not a setting of a pool study"),
        ({"mode": "batch"}, "mode cannot be 'batch'"),
        ({"seeds": 0}, "seeds cannot be 0"),
        ({"initial": 1.5}, "initial cannot be 1.5: expected a number of labels, a share"),
        ({"strategy": []}, "a list of choices is empty"),
        ({"batch": list(range(1, 1002))}, "at most 1,000 arms"),
        ({"arms": [{"batch": 1}, {"batch": 2}]}, "Give each group its own name"),
        ({"votes": 3}, "3 votes on a review need at least 3 annotators"),
        ({"data": {"text_colum": "a"}}, "data.text_colum is not a setting. Did you mean text_column?"),
        ({"representations": {"tfidf": {"use": "tfidf", "cleaning": ["stem"]}}}, "cannot be 'stem'"),
        ({"representations": {"tfidf": {"cleaning": []}}}, "representations.tfidf.use is missing"),
        ({"classifier": {"use": "svc"}}, "Define one with settings under classifiers"),
        ({"classifier": "logistc"}, "There is no classifier 'logistc'. Choose one of: ours, logistic"),
        ({"classifier": "no.such:Thing"}, "Cannot import the classifier"),
        ({"classifier": "pathlib:PurePath"}, "has no method fit"),
        ({"classifiers": {"logistic": {"use": "svc", "settings": {"c": 1}}}}, "SVC has no setting 'c'"),
        ({"classifiers": {"logistic": {"use": "ours", "settings": {"seed": 1}}}}, "seed is for the study"),
        ({"strategy": "marginal"}, "There is no pool strategy 'marginal'"),
        ({"first_batch": "best"}, "there is no first batch 'best'"),
        ({"stopping": {"soon": "never"}}, "There is no stopping rule 'never'"),
        ({"positive": "great"}, "the classes are: bad, good"),
        ({"order": "time"}, "has no column of times"),
        ({"source": None}, "Give one with --source"),
        ({"data": {"label_column": "none"}}, "A study needs two classes"),
        ({"mode": "stream", "initial": 500}, "the initial labels take all 96 reviews"),
        (
            {"representation": "svd", "classifier": "multinomial-nb"},
            "with seed 0: ValueError: Negative values",
        ),
    ],
)
def test_a_mistake_is_named(run, keys, words):
    with pytest.raises(AltextError) as refusal:
        run(**keys)
    assert words in str(refusal.value)


@pytest.mark.parametrize(("content", "words"), [(b"a: [", "not valid YAML"), (b"", "must hold lines")])
def test_a_file_that_is_no_study(tmp_path, content, words):
    (path := tmp_path / "bad.yaml").write_bytes(content)
    with pytest.raises(AltextError, match=words):
        load_study(str(path))


def test_the_manuals_example_runs(tmp_path):
    manual = (ROOT / "docs/studies.md").read_text(encoding="utf-8")
    (path := tmp_path / "mine.yaml").write_text(manual.split("```yaml")[1].split("```")[0])
    write_csv(tmp_path / "reviews.csv", labelled_reviews(40))
    results = run_study(load_study(str(path), {"seeds": 1}), tmp_path / "runs", jobs=1)
    assert len(results.runs) == 10
    assert "That is ten arms" in manual
