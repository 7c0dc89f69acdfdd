"""The parts that keep a live stream honest, each without a text model."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from altext.labels.state import ProjectState
from altext.messages import Label, Query
from altext.model.trainer import latest_of_each_class
from altext.monitoring.estimates import Audit, estimate_accuracy
from altext.monitoring.prior_shift import PriorShift, PriorShiftParameters
from altext.simulation.team import DAY, HOUR, SimulatedTeam


def query(key, **fields):
    plain = {"review": "r", "text": key, "reason": "strategy", "label": None, "probabilities": {}}
    return Query(id=key, **plain | fields)


def answer(state, number, *, right, confidence=0.95, reason="audit"):
    guess, other = ("a", "b") if number % 2 else ("b", "a")
    odds = {guess: confidence, other: 1 - confidence}
    state.add_query(query(str(number), label=guess, probabilities=odds, reason=reason, drifts=state.drifts))
    state.add_label(Label(id=str(number), label=guess if right else other))


def test_a_stale_query_expires_and_its_late_answer_still_counts():
    state = ProjectState()
    state.add_query(query("text", expires=10))
    state.queries.expire(9)
    assert not state.may_ask("text")
    state.queries.expire(10)
    assert (set(state.pending), set(state.queries.expired), state.may_ask("text")) == (set(), {"text"}, True)
    state.add_label(Label(id="text", label="good"))
    assert (state.labels, state.queries.expired) == ({"text": "good"}, {})
    assert not state.may_ask("text")


def test_a_second_query_stands_only_once_the_first_has_expired():
    state = ProjectState()
    for review, time in [("first", 0), ("early", 9), ("again", 10)]:
        state.add_query(query("text", review=review, time=time, expires=time + 10))
    assert (state.queries.count, state.queries.pending["text"].review) == (2, "again")


def test_a_team_takes_the_most_useful_first_and_sleeps_at_night():
    state, team = ProjectState(), SimulatedTeam(answers_per_hour=1, hours=2)
    for key, priority in {"low": 0.1, "high": 0.9, "old": 0.5, "new": 0.5}.items():
        state.add_query(query(key, priority=priority))
    times = [0, HOUR, 2 * HOUR, DAY - 1, DAY + HOUR]
    taken = [[request.id for request in team.take(state.queries, now)] for now in times]
    assert taken == [[], ["high"], ["old"], [], ["new"]]


def estimate_of(marks):
    return estimate_accuracy([Audit(0, 0, *mark) for mark in marks], concept=0)


@given(right=st.integers(0, 60), wrong=st.integers(1, 40), weight=st.floats(1, 1000))
def test_the_interval_is_wilsons(right, wrong, weight):
    estimate = estimate_of([(True, weight)] * right + [(False, weight)] * wrong)
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected), abs=1e-4)


def test_audits_that_stand_for_more_reviews_count_for_more_and_widen_the_interval():
    uneven = estimate_of([(True, 10)] * 50 + [(False, 30)] * 50)
    even = estimate_of([(True, 1)] * 25 + [(False, 1)] * 75)
    assert uneven.accuracy == even.accuracy == 0.25
    assert uneven.high - uneven.low > even.high - even.low


def test_only_the_latest_hundred_audits_make_the_estimate():
    state = ProjectState()
    assert state.accuracy() is None
    for number in range(300):
        answer(state, number, right=number >= 100 and number % 10 > 1, confidence=0.5)
        answer(state, 1000 + number, right=False, confidence=0.5, reason="strategy")
    assert (state.accuracy().accuracy, state.accuracy().audits) == (0.8, 100)


def test_confident_errors_are_a_drift_and_coin_flips_are_not():
    state = ProjectState()
    for number in range(1000):
        answer(state, number, right=number % 30 not in (10, 11, 12))
    for number in range(1000, 1100):
        answer(state, number, right=False, confidence=0.5)
    assert state.drifts == 0
    for number in range(1100, 1110):
        answer(state, number, right=False)
    assert state.drifts == 1
    assert (state.timeline.concept("500"), state.timeline.concept("1105")) == (0, 1)
    assert state.accuracy().accuracy < 0.2


def test_false_alarms_are_rare_even_when_every_label_tests_a_confident_prediction():
    state, chance = ProjectState(), random.Random(0)
    for number in range(20_000):
        answer(state, number, right=chance.random() < 0.9)
    assert state.drifts <= 5


def test_a_run_of_one_class_tips_the_odds_until_it_ends():
    surges, even = PriorShift(2, PriorShiftParameters()), np.full((1, 2), 0.5, np.float32)
    for label in [0, 1] * 20:
        surges.observe(label, even[0])
    assert surges.apply(even)[0, 1] == pytest.approx(0.5, abs=0.02)
    for _ in range(25):
        surges.observe(1, even[0])
    assert surges.apply(even)[0, 1] > 0.95
    for label in [0, 1] * 10:
        surges.observe(label, even[0])
    assert surges.apply(even)[0, 1] == pytest.approx(0.5, abs=0.05)


@given(labels=st.lists(st.sampled_from([0] * 10 + [1, 2]), max_size=200), size=st.integers(10, 60))
def test_the_window_holds_its_size_and_every_class(labels, size):
    labels = np.array([3, *labels])
    kept = latest_of_each_class(labels.tolist(), size, 20)
    assert kept.sum() == min(size, len(labels))
    assert set(labels[kept]) == set(labels)
    assert kept[-size // 2 :].all()
