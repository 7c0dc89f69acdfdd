import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, recall_score

from altext.study.reporting.statistics import estimate, holm, paired_p
from altext.study.runs.measures import area_under, confusion_matrix, labels_to_reach, scores

# Student's sleep data (1908): each patient's gain under the second drug, less that under the first.
SLEEP = np.array([1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), st.none() | st.integers(0, 3))
def test_scores_are_those_of_scikit_learn(pairs, positive):
    truths, predicted = np.array(pairs).T
    found = scores(confusion_matrix(truths, predicted, 4), positive)
    labels = sorted({*truths, *predicted}) if positive is None else [positive]
    expected = precision_recall_fscore_support(
        truths, predicted, labels=labels, average="macro", zero_division=0
    )
    specificity = [recall_score(truths != each, predicted != each, zero_division=1) for each in labels]
    assert [found["precision"], found["recall"], found["f1"]] == pytest.approx(expected[:3])
    assert found["specificity"] == pytest.approx(np.mean(specificity))
    assert found["accuracy"] == pytest.approx(np.mean(truths == predicted))


def test_no_prediction_is_wrong():
    found = scores(confusion_matrix(np.array([0, 1, 1, 1]), np.array([0, 1, -1, -1]), 2), 1)
    assert (found["accuracy"], found["precision"], found["recall"]) == (0.5, 1, pytest.approx(1 / 3))


def test_area_weighs_points_by_their_spacing():
    assert area_under([10, 20, 50], [0.5, 0.7, 0.9]) == pytest.approx((10 * 0.6 + 30 * 0.8) / 40)
    assert area_under([10], [0.6]) == 0.6


def test_labels_to_reach_a_target():
    curve = [10, 20, 30, 40], [0.5, 0.8, 0.7, 0.9]
    assert [labels_to_reach(target, *curve) for target in (0.8, 0.85, 0.95)] == [20, 40, None]


def test_the_t_test_and_interval_on_students_own_data():
    assert paired_p(SLEEP, one_tailed=False) == pytest.approx(0.002833, abs=1e-6)
    assert paired_p(SLEEP, one_tailed=True) == pytest.approx(0.001416, abs=1e-6)
    assert paired_p(-SLEEP, one_tailed=True) == pytest.approx(0.998584, abs=1e-6)
    assert estimate(SLEEP) == pytest.approx((1.58, 0.8799), abs=1e-4)


def test_seeds_that_do_not_vary_prove_nothing():
    assert paired_p(np.array([0.1]), one_tailed=False) is None
    assert paired_p(np.array([0.3 - 0.2, 0.1, 0.1]), one_tailed=True) is None
    assert estimate([0.5]) == (0.5, None)


def test_holm():
    assert holm([0.04, None, 0.01, 0.03, 0.6]) == pytest.approx([0.09, None, 0.04, 0.09, 0.6])


@given(st.lists(st.floats(0, 1), min_size=1))
def test_holm_lies_between_no_correction_and_bonferroni(p_values):
    for p, adjusted in zip(p_values, holm(p_values), strict=True):
        assert p <= adjusted <= min(1, p * len(p_values))
