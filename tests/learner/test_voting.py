"""Further votes on the stream: what they cost, and whom they are asked of."""

from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from altext.annotators.simulated import NoisyAnnotator, simulated_annotators
from altext.labels.state import ProjectState
from altext.messages import Label, Query
from altext.settings import LearnerSettings
from altext.simulation.replay import simulate
from altext.simulation.team import SimulatedTeam
from altext.stream.asking import Asker
from altext.stream.ledger import Ledger
from altext.stream.parameters import StreamParameters
from altext.stream.strategies import Candidates
from altext.stream.voting import Voting
from tests.reviews import labelled_reviews

FIVE = simulated_annotators(5, noise=(0, 0.3))


def queries_of(chosen, reviews, annotators=lambda position: FIVE, *, batch=20, partitions=1, state=None):
    """Yields (position, query). The model guesses at random, and each batch is answered at once."""
    rng, state, team = np.random.default_rng(0), state or ProjectState(), SimulatedTeam()
    asker = Asker(chosen, state, StreamParameters(), np.random.default_rng(1))
    ledgers = [Ledger.opening(chosen.warm_up, number, partitions) for number in range(partitions)]
    for start in range(0, reviews, batch):
        texts, nothing = [f"text {start + row}" for row in range(batch)], np.zeros(batch, bool)
        candidates = Candidates(rng.dirichlet([9, 9], batch), np.ones(batch), ~nothing, nothing)
        payers = [ledgers[number] for number in rng.integers(partitions, size=batch)]
        asks = []
        for row, key, reason, *_ in asker.choose(texts, payers, candidates, audits_only=False):
            odds = dict(zip("ab", candidates.probabilities[row].tolist(), strict=True))
            said = {"label": max(odds, key=odds.get), "probabilities": odds, "votes": asker.voting.at_first}
            asks.append((row, Query(id=key, review="r", text=texts[row], reason=reason, **said)))
            state.add_query(asks[-1][1])
        for row, query in sorted(asks + asker.voting.ask(0), key=lambda ask: ask[0]):
            yield start + row, query
        for key, _, annotator in team.take(state.queries, 0, annotators(start)):
            label = annotator.answer(key, "ab"[int(key, 16) % 2], "ab")
            state.add_label(Label(id=key, annotator=annotator.name, label=label))


@settings(max_examples=25)
@given(
    budget=st.sampled_from([0.02, 0.1, 0.5, 1]),
    warm_up=st.integers(0, 10),
    votes=st.integers(1, 6),
    max_votes=st.integers(1, 6),
    batch=st.sampled_from([2, 20, 100]),
    partitions=st.integers(1, 4),
)
def test_every_vote_is_paid_for_under_the_cap(batch, partitions, **chosen):
    state, spent = ProjectState(), 0
    for position, query in queries_of(
        LearnerSettings(**chosen), 300, batch=batch, partitions=partitions, state=state
    ):
        spent += query.cost
        assert spent <= chosen["warm_up"] + Fraction(str(chosen["budget"])) * (position + 1)
        assert query.votes <= min(5, max(chosen["votes"], chosen["max_votes"]))
    assert state.crowd().votes == spent


def test_three_votes_are_had_for_each_text_the_first_ones_included():
    state = ProjectState()
    spent = sum(query.cost for _, query in queries_of(LearnerSettings(votes=3), 2000, state=state))
    assert Counter(len(state.votes(key)) for key in state.labels) == {3: spent / 3}
    assert spent > 190


def test_further_votes_leave_most_of_the_budget_to_new_reviews():
    careless = simulated_annotators(5, noise=0.5)
    asked = queries_of(LearnerSettings(max_votes=5), 3000, lambda _: careless)
    reasons = Counter(query.reason for _, query in asked)
    assert 90 < reasons["vote"] <= 150
    assert reasons.total() > 285


@pytest.mark.parametrize("chosen", [{}, {"votes": 3}])
def test_a_lone_annotator_gets_the_same_queries_as_if_there_were_no_votes(chosen):
    def asked(**chosen):
        return list(queries_of(LearnerSettings(**chosen), 1000, lambda _: [NoisyAnnotator(0.2, 0)]))

    assert asked(**chosen) == asked(max_votes=1) != []


def test_little_is_spent_on_a_colleague_who_has_left():
    state = ProjectState()
    asked = list(queries_of(LearnerSettings(), 3000, lambda at: FIVE[:1] if at else FIVE[1:2], state=state))
    assert 0 < sum(query.cost for _, query in asked) - state.crowd().votes <= 5
    assert (state.pending, state.queue_for(FIVE[0].name)) == (set(), [])
    assert len(state.labels) > 260


def test_a_pool_jobs_queries_neither_fill_the_queue_nor_get_the_streams_votes():
    state = ProjectState()
    for number in range(400):
        key = f"{number:x}"
        state.add_query(Query(id=key, review="r", text=key, reason="pool", label="a", probabilities={"a": 1}))
    asked = [
        query for _, query in queries_of(LearnerSettings(), 1000, lambda at: FIVE * (at > 300), state=state)
    ]
    assert sum(query.cost for query in asked) > 80
    assert all(query.text.startswith("text") for query in asked)


def test_a_simulation_finds_the_careless_annotator_and_repeats_under_its_seed(encoder):
    rows = [SimpleNamespace(text=text, label=label) for text, label in labelled_reviews(1200)]

    def replay():
        state, chosen = ProjectState(), LearnerSettings(budget=0.3, close_read=0)
        team = {"label_noise": (0, 0.05, 0.05, 0.45), "label_delay": (0, 60)}
        return simulate(encoder, chosen, rows, state=state, **team), state

    (report, state), (_, again) = replay(), replay()
    assert report.labels < report.votes == state.crowd().votes <= 10 + 0.3 * 1200
    assert report.final_accuracy > 0.9
    assert min(state.crowd().annotators, key=lambda each: each.accuracy or 1).name == "oracle-4"
    assert (state.labels, state.crowd()) == (again.labels, again.crowd())


@pytest.mark.parametrize("paid_early", [False, True])
def test_a_vote_is_paid_for_once_when_an_answer_is_read_before_the_learners_own_query(
    paid_early,
):
    state, ledger = ProjectState(), Ledger.opening(10)
    voting = Voting(LearnerSettings(budget=1), state)
    own = Query(
        id="x", review="r", text="x", reason="strategy", label="a", probabilities={"a": 0.9, "b": 0.1}
    )
    state.add_query(own, logged=False)
    state.add_label(Label(id="x", annotator="ann", label="b"))
    state.add_query(own.model_copy(update={"id": "another", "label": None}))
    state.add_label(Label(id="another", annotator="bob", label="b"))

    def batch(payer):
        voting.plan(10)
        if voting.due_at == 0:
            voting.pay(0, payer)
        return [query.votes for _, query in voting.ask(0)]

    asked = batch(ledger if paid_early else Ledger())
    state.add_query(own)
    assert asked + batch(ledger) + batch(ledger) == [2]
    assert (ledger.credit, state.wants_vote_from("x", "bob")) == (9, True)
