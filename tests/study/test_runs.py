"""The loops, beside the textbook's own, and what they must never see."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.stream import StreamProbabilisticAL
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from altext.sources.settings import SourceSettings
from altext.study.data import read_dataset
from altext.study.runs.pool import run_pool
from altext.study.runs.stream import run_stream
from altext.study.runs.trial import Trial
from altext.study.setup import PoolSetup, StreamSetup

CLASSIC = {"representation": "tfidf", "classifier": "logistic"}
OURS = {"classifier": {"use": "ours", "settings": {"close_read": 0}}}
CROWD = {"annotators": 5, "noise": 0.4, "votes": 3, "batch": 30, "rounds": 3, "strategy": "margin"}


@pytest.fixture(scope="module")
def trial():
    return Trial(read_dataset("rotten-tomatoes", SourceSettings(limit=300)), PoolSetup().division, 1)


def rows_of(trial, answers):
    places = trial.data.places[trial.split.train].tolist()
    return [places.index(answer.row) for answer in answers]


def test_the_pool_loop_is_the_textbooks(trial):
    outcome = run_pool(trial, PoolSetup(**CLASSIC, strategy="entropy", rounds=3))
    (train, test), data, asked = trial.split, trial.data, rows_of(trial, outcome.answers)
    vectoriser = TfidfVectorizer().fit(data.texts_of(train))
    pool, held = (vectoriser.transform(data.texts_of(rows)) for rows in (train, test))
    assert [point.labels for point in outcome.curve] == [10, 20, 30, 40]
    for _, labels, accuracy in outcome.curve:
        known = sorted(asked[:labels])
        model = LogisticRegression().fit(pool[known], data.labels[train[known]])
        assert accuracy == pytest.approx(model.score(held, data.labels[test]))
        certainty = np.abs(model.decision_function(pool))
        certainty[known] = np.inf
        assert set(asked[labels : labels + 10]) <= set(certainty.argsort()[:10])


def test_the_stream_loop_equals_a_refit_for_every_review(trial):
    parzen = {"use": "parzen", "settings": {"metric_dict": {"gamma": 1.0}}}
    setup = StreamSetup(
        representation="tfidf", classifier=parzen, strategy="StreamProbabilisticAL", reviews=150, window=60
    )
    outcome = run_stream(trial, setup)

    rows, truths = trial.features(setup.representation).train.toarray(), trial.data.labels[trial.split.train]
    known = np.where(np.arange(len(rows)) < 10, truths, np.nan)
    strategy, right = StreamProbabilisticAL(budget=0.1, random_state=trial.seed), 0
    for place in range(10, 150):
        window, review = slice(max(0, place - 60), place), rows[[place]]
        model = ParzenWindowClassifier(classes=[0, 1], metric_dict={"gamma": 1.0}, random_state=trial.seed)
        right += model.fit(rows[window], known[window]).predict(review)[0] == truths[place]
        picked, utilities = strategy.query(review, model, return_utilities=True)
        strategy.update(review, picked, {"utilities": utilities})
        known[place] = truths[place] if len(picked) else np.nan
    assert rows_of(trial, outcome.answers) == np.flatnonzero(~np.isnan(known)).tolist()
    assert len(outcome.answers) > 15
    # Ties between classes fall by chance.
    assert np.trace(outcome.confusion) == pytest.approx(right, abs=3)


@pytest.mark.parametrize(
    ("run_one", "setup"),
    [
        (run_pool, PoolSetup(**CLASSIC, strategy="margin", rounds=3)),
        (run_pool, PoolSetup(**OURS, rounds=3)),
        (run_pool, PoolSetup(**OURS, **CROWD, voting="adaptive", combine="dawid-skene")),
        (run_stream, StreamSetup(**CLASSIC, strategy="VariableUncertainty", reviews=120)),
        (run_stream, StreamSetup(**OURS, reviews=120)),
    ],
)
def test_labels_that_were_not_paid_for_change_nothing(trial, run_one, setup):
    before = run_one(trial, setup)
    paid = np.isin(trial.data.places, [answer.row for answer in before.answers])
    flipped = replace(trial.data, digest="flipped", labels=np.where(paid, *(trial.data.labels ^ [[0], [1]])))
    after = run_one(replace(trial, data=flipped), setup)
    assert len(before.answers) > 10
    assert after.answers == before.answers
    assert np.sum(after.confusion, axis=0).tolist() == np.sum(before.confusion, axis=0).tolist()


def test_arms_with_one_seed_start_from_the_same_labels(trial):
    setups = PoolSetup(**CLASSIC, strategy="random", rounds=0), PoolSetup(**OURS, rounds=0)
    classic, ours = (run_pool(trial, setup).answers for setup in setups)
    assert classic == ours != run_pool(replace(trial, seed=2), setups[0]).answers


def test_our_stream_keeps_to_the_cap(trial):
    outcome = run_stream(trial, StreamSetup(**OURS, budget=0.05))
    assert all(labels <= 10 + 0.05 * (place - 10) for place, labels, _ in outcome.curve)
    assert outcome.curve[-1].labels == len(outcome.answers) > 15
    assert np.sum(outcome.confusion) == 230


@pytest.mark.parametrize("model", [CLASSIC, OURS])
def test_a_pool_may_start_with_no_labels_and_run_dry(trial, model):
    outcome = run_pool(trial, PoolSetup(**model, initial=0, batch=100, rounds=9))
    assert [point.labels for point in outcome.curve] == [0, 100, 200, 240]
    assert outcome.curve[0].accuracy == 0
    assert sorted(rows_of(trial, outcome.answers)) == list(range(240))


@pytest.mark.parametrize("voting", ["fixed", "wrapper", "adaptive"])
def test_each_vote_is_paid_for_and_nobody_votes_twice(trial, voting):
    outcome = run_pool(trial, PoolSetup(**CLASSIC, **CROWD, voting=voting))
    votes = outcome.answers[10:]
    assert [point.labels for point in outcome.curve] == [10, 40, 70, 100]
    assert len({(vote.row, vote.annotator) for vote in votes}) == 90
    truths = trial.data.labels[trial.split.train[rows_of(trial, votes)]]
    wrong = {v.annotator for v, t in zip(votes, truths, strict=True) if v.label != trial.data.classes[t]}
    assert wrong and "oracle-1" not in wrong
    counts = set(Counter(vote.row for vote in votes).values())
    assert {"fixed": counts == {3}, "wrapper": 3 in counts, "adaptive": {1} < counts <= {1, 2, 3}}[voting]


def test_stopping_rules_note_where_they_would_stop(trial):
    rules = {
        "spent": {"use": "labels", "settings": {"threshold": 25}},
        "certain": {"use": "uncertainty", "settings": {"threshold": 0}},
    }
    outcome = run_pool(trial, PoolSetup(**CLASSIC, rounds=4, stopping=rules))
    assert outcome.stops == {"spent": outcome.curve[2], "certain": None}
    assert len(outcome.curve) == 5


@pytest.mark.parametrize("representation", ["counts", "tfidf", "ngrams", "svd", "ours"])
def test_each_representation_can_be_learned_from(run, representation):
    results = run(representation=representation, strategy="margin", initial=40, rounds=1)
    assert results.runs["margin"][0].curve[-1].accuracy > 0.75
