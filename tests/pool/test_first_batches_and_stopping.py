import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import cohen_kappa_score

from altext.errors import AltextError
from altext.pool import FIRST_BATCHES, first_batch, make_stopping_rule

truths = st.lists(st.sampled_from("aaaabbc"), min_size=1, max_size=60)


def draw(name, truth, size, features=None):
    features = np.random.default_rng(0).integers(0, 2, (len(truth), 3)) if features is None else features
    return first_batch(name, features, size, np.random.default_rng(1), truth)


@settings(max_examples=40)
@given(st.sampled_from(list(FIRST_BATCHES)), truths, st.integers(0, 70))
def test_a_first_batch_has_its_size_and_no_row_twice(name, truth, size):
    rows = draw(name, truth, size).tolist()
    assert len(set(rows)) == len(rows) == min(size, len(truth))
    assert set(rows) <= set(range(len(truth)))


def test_stratified_keeps_the_shares_and_balanced_evens_them_out():
    truth = np.array([0] * 70 + [1] * 25 + [2] * 5)
    assert np.bincount(truth[draw("stratified", truth, 20)]).tolist() == [14, 5, 1]
    assert np.bincount(truth[draw("balanced", truth, 12)]).tolist() == [4, 4, 4]
    assert np.bincount(truth[draw("balanced", truth, 25)]).tolist() == [10, 10, 5]


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_a_diverse_batch_meets_every_cluster(kind):
    points, cluster = make_blobs([200, *[10] * 7], 120, cluster_std=0.5, random_state=0)
    assert sorted(cluster[draw("diverse", None, 8, kind(points))]) == list(range(8))


@pytest.mark.parametrize(("name", "words"), [("balanced", "only a simulation"), ("even", "no first batch")])
def test_a_first_batch_that_cannot_be_drawn_is_refused(name, words):
    with pytest.raises(AltextError, match=words):
        draw(name, None, 2, np.zeros((5, 2)))


def verdicts(rule, rounds):
    return [rule.stops(np.eye(2)[each], 10 * number) for number, each in enumerate(rounds)]


@pytest.mark.parametrize("name", ["kappa", "change"])
def test_predictions_must_hold_still_for_three_rounds(name):
    first, second = [0, 1] * 50, [0, 0, 1, 1] * 25
    found = verdicts(make_stopping_rule(name), [first, first, *[second] * 4])
    assert found == [False] * 5 + [True]


def test_the_figures_are_cohens_kappa_and_the_share_that_changed():
    rounds = np.random.default_rng(0).random((2, 200)) < 0.3
    kappa, change = make_stopping_rule("kappa"), make_stopping_rule("change")
    verdicts(kappa, rounds.astype(int))
    verdicts(change, rounds.astype(int))
    assert kappa.value == pytest.approx(cohen_kappa_score(*rounds))
    assert change.value == np.mean(rounds[0] != rounds[1])


@pytest.mark.parametrize("name", ["kappa", "change", "uncertainty"])
def test_a_model_that_predicts_one_class_or_none_is_not_finished(name):
    rule = make_stopping_rule(name)
    assert not any(verdicts(rule, [[0] * 50] * 6))
    assert not rule.stops(np.zeros((50, 0)), 100)


def test_rounds_without_new_labels_do_not_count_as_stable():
    rule = make_stopping_rule("kappa")
    assert not any(rule.stops(np.eye(2)[[0, 1] * 20], 30) for _ in range(6))


def test_overall_uncertainty_and_labels_spent():
    rule = make_stopping_rule("uncertainty", 0.5)
    assert not rule.stops(np.array([[0.6, 0.4], [0.2, 0.8]]), 10)
    assert rule.stops(np.array([[0.9, 0.1], [0.1, 0.9]]), 20)
    assert rule.value == pytest.approx(0.469, abs=0.001)
    assert verdicts(make_stopping_rule("labels", 20), [[0]] * 4) == [False, False, True, True]


@pytest.mark.parametrize(
    ("name", "threshold"), [("labels", None), ("labels", 0.5), ("kappa", 2), ("change", np.nan), ("never", 1)]
)
def test_a_bad_rule_is_refused(name, threshold):
    with pytest.raises(AltextError, match="stopping rule"):
        make_stopping_rule(name, threshold)
