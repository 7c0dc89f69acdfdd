"""The learner, its saved files and the scikit-learn classifier, as a notebook uses them."""

import json
import zipfile
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from altext import AltextError, Learner, Model, TextClassifier
from tests.reviews import labelled_reviews

TRUTH = dict(labelled_reviews(300))
TEXTS, LABELS = list(TRUTH), list(TRUTH.values())
UNSEEN = dict(labelled_reviews(40, seed=1))


def taught(count=300, **chosen):
    learner = Learner(**{"close_read": 0} | chosen)
    for start in range(0, count, 20):
        learner.read(TEXTS[start : start + 20])
        learner.teach({text: TRUTH[text] for text in learner.queries})
    return learner


def accuracy(model):
    return np.mean([made.label == UNSEEN[made.text] for made in model.predict(UNSEEN)])


@pytest.fixture(scope="module")
def learner():
    """It reads closely, so that every part of a model is there to be saved."""
    return taught(200, close_read=0.25, budget=0.2)


@pytest.fixture(scope="module")
def model_file(learner, tmp_path_factory):
    learner.model.save(path := tmp_path_factory.mktemp("model") / "model.altext")
    return path


def test_a_learner_learns_within_its_budget_and_repeats_under_a_seed():
    first, second = taught(), taught()
    assert 10 < len(first.labels) <= 10 + 0.1 * 300
    assert accuracy(first) > 0.9
    assert first.labels == second.labels
    assert first.predict(UNSEEN) == second.predict(UNSEEN)


def test_queries_wait_until_they_are_answered_or_skipped():
    learner = Learner(close_read=0)
    assert learner.read([]) == learner.predict([]) == []
    made = learner.read(TEXTS[:20])
    assert {(each.label, each.confidence) for each in made} == {(None, None)}
    assert sorted(each.text for each in made if each.queried) == sorted(learner.queries)
    first, second, *rest = learner.queries
    learner.teach([(first, "good")])
    learner.skip([second])
    assert (learner.queries, learner.labels) == (rest, {first: "good"})


def test_the_latest_label_stands_and_none_withdraws_it():
    learner = Learner(close_read=0)
    learner.teach({"Lovely": "good", "Awful": "good", "Odd": 1.0, "Blank": float("nan")})
    learner.teach({"Awful": "bad", "Odd": None, "Fine": " GOOD"})
    assert learner.labels == {"Lovely": "good", "Awful": "bad", "Fine": "good"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Learner(budgit=1), "budgit"),
        (lambda: Learner(close_read="auto"), "close_read"),
        (lambda: Learner(close_read=0).read("One text"), "Expected a list"),
        (lambda: Learner(close_read=0).read(["Fine", None]), "Text number 1"),
        (lambda: Learner(close_read=0).read(["x" * 100_001]), "at most 100000"),
        (lambda: Learner(close_read=0).teach(["ab"]), "Expected a dict"),
        (lambda: Learner(close_read=0).teach({" ": "good"}), "it is blank"),
        (lambda: Learner(classes=["good", "bad"]).teach({"Buy": "spam"}), "'spam' is not one of"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(AltextError, match=message):
        mistake()


def test_a_saved_model_agrees_exactly_and_holds_neither_pickle_nor_text(learner, model_file):
    assert Model.load(model_file).predict(UNSEEN) == learner.predict(UNSEEN)
    arrays = dict(np.load(model_file, allow_pickle=False))
    assert json.loads(arrays["altext"].tobytes())["format"] == 2
    for spelling in ("utf-8", "utf-32-le"):
        assert not any("says guest".encode(spelling) in array.tobytes() for array in arrays.values())
    with pytest.raises(AltextError, match="holds no labels to go on from"):
        Learner.load(model_file)


@settings(max_examples=10)
@given(st.lists(st.sampled_from([*list(UNSEEN)[:8], "", "🙂", "So-so " * 40]), min_size=2, max_size=5))
def test_a_prediction_does_not_depend_on_the_texts_beside_it(learner, texts):
    for made in learner.predict(texts):
        assert made.probabilities == pytest.approx(learner.predict([made.text])[0].probabilities, abs=1e-5)


def test_a_loaded_learner_goes_on_with_its_labels_queries_and_budget(tmp_path):
    saved = taught(200)
    saved.read(TEXTS[200:240])
    saved.save(path := tmp_path / "learner.altext")
    loaded = Learner.load(path)
    assert loaded.queries
    assert (loaded.labels, loaded.queries, loaded.settings) == (saved.labels, saved.queries, saved.settings)
    assert loaded.predict(UNSEEN) == Model.load(path).predict(UNSEEN) == saved.predict(UNSEEN)
    loaded.read(TEXTS[240:])
    loaded.teach({text: TRUTH[text] for text in loaded.queries})
    assert len(saved.labels) < len(loaded.labels) <= 10 + 0.1 * 300
    assert accuracy(loaded) > 0.9


def rewritten(source, target, header=None, without=None):
    arrays = {name: array for name, array in np.load(source).items() if name != without}
    changed = json.loads(arrays["altext"].tobytes()) | (header or {})
    with target.open("wb") as file:
        np.savez(file, **arrays | {"altext": np.frombuffer(json.dumps(changed).encode(), np.uint8)})


def with_pickle(source, target):
    target.write_bytes(source.read_bytes())
    with zipfile.ZipFile(target, "a") as archive, archive.open("more.npy", "w") as file:
        np.save(file, np.array([print], object))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda source, target: None, "Cannot read"),
        (lambda source, target: target.write_text("text,label"), "not an altext model"),
        (lambda source, target: target.write_bytes(source.read_bytes()[:-500]), "damaged"),
        (lambda source, target: rewritten(source, target, without="shares"), "damaged"),
        (lambda source, target: rewritten(source, target, {"format": 3}), "has format 3"),
        (lambda source, target: rewritten(source, target, {"digest": "0"}), "another text model"),
        (with_pickle, "damaged"),
    ],
)
def test_a_model_file_that_cannot_be_trusted_is_refused(model_file, tmp_path, spoil, message):
    spoil(model_file, path := tmp_path / "spoilt.altext")
    with pytest.raises(AltextError, match=message):
        Model.load(path)


def test_the_classifier_works_in_a_pipeline_and_in_cross_validation():
    pipeline = make_pipeline(FunctionTransformer(np.char.lower), TextClassifier(close_read=0))
    assert min(cross_val_score(pipeline, TEXTS[:90], LABELS[:90], cv=3)) > 0.9
    # Labels that have nothing to do with the texts would show any leak between folds.
    chance = np.random.default_rng(0).integers(2, size=300)
    assert 0.35 < cross_val_score(pipeline, TEXTS, chance, cv=2).mean() < 0.65


def test_a_classifier_from_a_grid_search_can_be_copied():
    search = GridSearchCV(TextClassifier(close_read=0), {"window": [10, 100]}, cv=2, error_score="raise")
    best = search.fit(TEXTS[:40], LABELS[:40]).best_estimator_
    assert deepcopy(best).predict_proba(UNSEEN).tolist() == best.predict_proba(UNSEEN).tolist()
    assert best.score(UNSEEN, list(UNSEEN.values())) > 0.9


def test_the_classifier_keeps_the_kind_of_its_labels_and_takes_unlabelled_texts():
    numbers = [{"good": 10, "bad": 2}[label] for label in LABELS[:40]] + [None, float("nan")] * 10
    classifier = TextClassifier(close_read=0).fit(np.array(TEXTS[:60])[:, None], numbers)
    probabilities = classifier.predict_proba(UNSEEN)
    assert classifier.classes_.tolist() == [2, 10]
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.mean((classifier.predict(UNSEEN) == 10) == (np.array(list(UNSEEN.values())) == "good")) > 0.9
    with pytest.raises(NotFittedError):
        clone(classifier).predict(["Fine"])
    with pytest.raises(ValueError, match="1 class"):
        clone(classifier).fit(["Fine", "Good"], [1, 1])
