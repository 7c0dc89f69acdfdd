"""The whole learner on streams that drift, stall and repeat. The margins allow for chance."""

import random
from dataclasses import dataclass, field

import numpy as np
import pytest

from altext.labels.state import ProjectState
from altext.settings import LearnerSettings
from altext.simulation.replay import simulate
from altext.simulation.team import SimulatedTeam
from altext.sources import Row
from altext.stream.learner import StreamLearner
from altext.stream.ledger import Ledger
from tests.reviews import labelled_reviews

OTHER = {"positive": "negative", "negative": "positive"}


@dataclass
class Run:
    state: ProjectState = field(default_factory=ProjectState)
    right: list = field(default_factory=list)
    confidence: list = field(default_factory=list)
    asks: list = field(default_factory=list)
    most_pending: int = 0

    def note(self, batch, decisions):
        self.asks += [(len(self.right) + row, query) for row, query in decisions.asks]
        self.right += [row.label == guess for row, guess in zip(batch, decisions.labels, strict=True)]
        self.confidence += decisions.probabilities.max(axis=1, initial=0).tolist()
        self.most_pending = max(self.most_pending, len(self.state.pending))

    def accuracy(self, start=0, stop=None):
        return np.mean(self.right[start:stop])

    def reasons(self, start=0, stop=10**9):
        return [query.reason for position, query in self.asks if start <= position < stop]


@pytest.fixture(scope="module")
def run(encoder):
    def run(rows, *, labelers=None, state=None, **chosen):
        outcome = Run(state or ProjectState())
        settings = LearnerSettings(**{"close_read": 0, "budget": 0.05} | chosen)
        simulate(encoder, settings, rows, on_batch=outcome.note, state=outcome.state, **labelers or {})
        return outcome

    return run


def swapped(rows):
    return [row._replace(label=OTHER[row.label]) for row in rows]


def made_up(count, seed=0):
    return [Row("", text, label) for text, label in labelled_reviews(count, seed)]


@pytest.mark.parametrize(("delay", "allowed"), [(0, 3000), (500, 4500)])
def test_it_recovers_when_the_labels_swap_meaning(run, imdb, delay, allowed):
    outcome = run(imdb[:5000] + swapped(imdb[5000 : 6000 + allowed]), labelers={"label_delay": delay})
    assert outcome.state.drifts in (1, 2)
    assert outcome.accuracy(5000, 5200) < 0.4
    assert outcome.accuracy(-1000) > outcome.accuracy(3000, 5000) - 0.07


def test_a_learner_rebuilt_after_a_drift_has_forgotten_the_same(run, encoder, imdb):
    rows = imdb[:4000] + swapped(imdb[4000:7500])
    outcome, state = run(rows), ProjectState()
    for _, query in outcome.asks:
        state.add_query(query)
    for position, _ in outcome.asks:
        state.add_answers([(rows[position].text, rows[position].label)])
    assert state.timeline.drift.onsets == outcome.state.timeline.drift.onsets != []

    learner, unseen = (
        StreamLearner(encoder, LearnerSettings(close_read=0), state=state),
        swapped(imdb[8000:9000]),
    )
    learner.resume([row.text for row in rows])
    guesses = learner.decide([row.text for row in unseen], [Ledger()] * len(unseen)).labels
    assert np.mean([guess == row.label for guess, row in zip(guesses, unseen, strict=True)]) > 0.77


def test_a_steady_stream_raises_no_alarm_and_its_estimate_is_close(run, imdb):
    outcome = run(imdb[:12000], budget=0.1)
    estimate = outcome.state.accuracy()
    assert outcome.state.drifts == 0
    assert estimate.audits == 100
    assert abs(estimate.accuracy - outcome.accuracy(2000)) < 0.12
    assert estimate.high - estimate.low < 0.17
    # Why only audits count: the other queries are the hardest reviews.
    assert np.mean([outcome.right[at] for at, query in outcome.asks if query.reason == "strategy"]) < 0.7


def test_it_follows_a_new_subject(run, imdb):
    names = {"good": "positive", "bad": "negative"}
    outcome = run(imdb[:3000] + [row._replace(label=names[row.label]) for row in made_up(2000)])
    assert outcome.accuracy(-1000) > 0.93


def test_a_class_that_appears_late_is_found(run):
    late = [
        Row("", f"Where is parcel {number}? Please track the delivery.", "question") for number in range(600)
    ]
    rows = made_up(2000) + random.Random(0).sample(late + made_up(1400, seed=1), 2000)
    outcome = run(rows)
    assert np.mean([outcome.right[at] for at in range(3500, 4000) if rows[at].label == "question"]) > 0.9


def test_a_sorted_stream_is_followed_and_one_class_gives_no_certainty(run, imdb):
    outcome = run(sorted(imdb[:6000], key=lambda row: row.label))
    assert outcome.accuracy() > 0.85
    assert max(outcome.confidence[:2900]) < 0.991
    assert len(outcome.reasons(2000, 2900)) > 30


def test_a_rare_class_costs_no_accuracy_and_the_asking_goes_on(run, imdb):
    rows = [row for at, row in enumerate(imdb[:8000]) if row.label == "positive" or at % 49 == 0]
    outcome = run(rows)
    assert outcome.accuracy() > np.mean([row.label == "positive" for row in rows]) - 0.02
    assert len(outcome.reasons(len(rows) - 1000)) > 30


def test_wrong_labels_do_not_undo_it(run, imdb):
    assert run(imdb[:5000], labelers={"label_noise": 0.2}).accuracy(-2000) > 0.7


@pytest.mark.parametrize("close_read", [0, 1])
def test_odd_texts_are_predicted_and_blanks_never_asked_about(run, close_read):
    odd = ["", " \n", "<br />", "👍", "😡😡", "很好看", "ไม่ดีเลย", "\x00", "a" * 5000]
    rows = made_up(200) + [Row("", text, "good") for text in odd * 10]
    outcome = run(random.Random(0).sample(rows, len(rows)), close_read=close_read, budget=0.2)
    assert np.isfinite(outcome.confidence).all()
    assert all(query.text.strip() for _, query in outcome.asks)
    assert outcome.accuracy(-100) > 0.7


def test_it_spends_its_budget_while_it_grows_surer(run):
    assert np.mean([len(run(made_up(600, seed), budget=0.1).asks) for seed in range(3)]) > 45


def test_it_asks_no_faster_than_people_answer(run, imdb):
    # The budget allows 200 labels a day, and the team manages 40.
    labelers = {"team": SimulatedTeam(answers_per_hour=10, hours=4), "reviews_per_day": 2000}
    outcome = run(imdb[:10000], labelers=labelers, budget=0.1, max_pending=50, expire_after=3 * 86400)
    assert outcome.most_pending <= 50
    assert 190 <= len(outcome.state.labels) <= 200
    assert len(outcome.asks) <= 200 + 50 + len(outcome.state.queries.expired)
    assert len(outcome.state.queries.expired) < 40


def test_expired_queries_free_their_places_and_their_texts(run):
    nobody = {"team": SimulatedTeam(answers_per_hour=1e-9), "reviews_per_day": 100}
    outcome = run(made_up(10) * 50, labelers=nobody, budget=0.5, max_pending=5)
    assert outcome.most_pending == 5
    assert len(outcome.asks) >= 16
    assert len({query.id for _, query in outcome.asks}) < len(outcome.asks)


def test_when_stable_it_can_drop_to_audits_until_a_drift(run):
    flipped = [row._replace(label={"good": "bad", "bad": "good"}[row.label]) for row in made_up(3000, seed=1)]
    rows = made_up(5000) + flipped
    outcome = run(rows, budget=0.1, stop_when_stable=True)
    assert set(outcome.reasons(4000, 5000)) == {"audit"}
    assert outcome.state.drifts == 1
    assert "strategy" in outcome.reasons(5000)
    assert outcome.accuracy(-500) > 0.95
    assert run(rows[:5000], budget=0.1).reasons(4000).count("strategy") > 60
