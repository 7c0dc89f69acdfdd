"""Combining votes, and choosing where another is worth its price."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from altext.annotators import dawid_skene
from altext.annotators.combining import combine
from altext.annotators.simulated import simulated_annotators
from altext.errors import AltextError
from altext.labels import tally
from altext.labels.disputes import disputes, votes_at_first
from altext.labels.state import ProjectState
from altext.messages import Label, Query
from altext.simulation.team import SimulatedTeam


def query(key, label=None, confidence=0.6, **keys):
    odds = {label: confidence, "bad" if label == "good" else "good": 1 - confidence} if label else {}
    return Query(id=key, review=key, text=key, reason="strategy", label=label, probabilities=odds, **keys)


def vote(state, key, **labels):
    for annotator, label in labels.items():
        state.add_label(Label(id=key, annotator=annotator, label=label))


def crowd_votes(texts, noise, each=3, classes="ab"):
    rng, team = random.Random(0), simulated_annotators(noise=noise)
    truths = [rng.choice(classes) for _ in range(texts)]
    return truths, [
        {one.name: one.answer(str(number), truth, classes) for one in rng.sample(team, each)}
        for number, truth in enumerate(truths)
    ]


def state_of(texts, **keys):
    state = ProjectState()
    for number, votes in enumerate(texts):
        state.add_query(query(str(number), **keys))
        vote(state, str(number), **votes)
    return state


def share_right(labels, truths):
    return sum(label == truth for label, truth in zip(labels, truths, strict=True)) / len(truths)


@pytest.mark.parametrize("classes", ["ab", "abcdefgh"])
def test_dawid_skene_finds_the_careful_annotators_and_beats_the_majority(classes):
    noises = (0, 0.1, 0.4, 0.45, 0.45)
    truths, texts = crowd_votes(1000, noises, classes=classes)
    state = state_of(texts)
    by_majority = share_right(combine(texts, "majority"), truths)
    assert share_right(combine(texts), truths) > by_majority + 0.04
    assert share_right(state.labels.values(), truths) > by_majority + 0.04
    estimates = [each.accuracy for each in sorted(state.crowd().annotators)]
    assert estimates == pytest.approx([1 - noise for noise in noises], abs=0.08)


def test_an_annotator_who_always_gives_one_class_is_not_believed_about_it():
    truths, texts = crowd_votes(600, (0.1, 0.1), each=2)
    labels = combine([votes | {"lazy": "a", "idle": "a"} for votes in texts])
    assert share_right(labels, truths) > 0.85


def test_at_once_a_text_with_one_vote_keeps_it_and_one_with_none_has_no_label():
    assert combine([{"a": "x"}, {}, {"a": "x", "b": "x"}]) == ["x", None, "x"]
    assert combine([{"a": "x", "b": "y"}], "majority") == ["y"]


def test_the_latest_query_to_name_a_method_recombines_every_text():
    _, texts = crowd_votes(300, (0, 0, 0.1, 0.45, 0.45))
    state = state_of(texts)
    weighed = dict(state.labels)
    state.add_query(query("new", combine="majority"))
    state.add_query(query("newer"))
    assert list(state.labels.values()) == combine(texts, "majority")
    assert state.labels != weighed
    state.add_query(query("newest", combine="dawid-skene"))
    assert state.labels == weighed


def test_somebody_who_only_corrects_others_is_not_overruled():
    _, texts = crowd_votes(100, (0, 0, 0))
    state = state_of(texts)
    for number in range(60):
        state.add_query(query(key := f"wrong {number}"))
        vote(state, key, **{f"oracle-{number % 3 + 1}": "a", "editor": "b"})
    assert {label for key, label in state.labels.items() if key.startswith("wrong")} == {"b"}


def test_between_two_annotators_the_later_word_stands():
    truths, texts = crowd_votes(300, (0, 0.3), each=2, classes="aaab")
    assert list(state_of(texts).labels.values()) == [[*votes.values()][-1] for votes in texts] != truths


def test_agreement_matches_a_count_by_hand_and_follows_corrections():
    state = state_of([{"a": "x", "b": "x", "c": "y"}, {"a": "y", "b": "y"}, {"a": "x"}])
    crowd = state.crowd()
    assert [each[:3] for each in crowd.annotators] == [("a", 3, 2), ("b", 2, 2), ("c", 1, 1)]
    assert crowd[1:] == pytest.approx((6, 2, 3 / 5, 1 - (2 / 5) / (12 / 20)))
    state.add_label(Label(id="0", annotator="c", retract=True))
    assert state.crowd()[1:] == (5, 2, 1, 1)


def test_a_lone_annotator_has_no_estimate():
    assert state_of([{"a": "x"}, {"a": "y"}]).crowd() == ([("a", 2, 0, None)], 2, 0, None, None)


def test_fitting_costs_a_bounded_amount_for_each_vote(monkeypatch):
    fitted, fit = [], dawid_skene.fit
    monkeypatch.setattr(tally, "FITTED_VOTES", 900)
    monkeypatch.setattr(dawid_skene, "fit", lambda texts: fitted.append(len(texts)) or fit(texts))
    truths, texts = crowd_votes(2000, (0, 0.1, 0.4))
    assert share_right(state_of(texts).labels.values(), truths) > 0.94
    assert max(fitted) == 300
    assert sum(fitted) < 6 * len(texts)


KEYS = st.sampled_from("uvwxyz")
WORDS = st.builds(
    lambda key, annotator, word: Label(id=key, annotator=annotator, **word),
    KEYS,
    st.sampled_from("abcd"),
    st.sampled_from([*[{"label": "good"}, {"label": "bad"}] * 3, {"skip": True}, {"retract": True}]),
)
QUERIES = st.builds(
    lambda key, reason, **keys: query(key, **keys).model_copy(update={"reason": reason}),
    KEYS,
    st.sampled_from(["strategy", "vote"]),
    votes=st.integers(1, 3),
    combine=st.sampled_from([None, "majority", "dawid-skene"]),
)
_, EARLIER = crowd_votes(12, (0, 0.1, 0.3, 0.4), classes=["good", "bad"])
HISTORY = [
    Label(text=str(number), annotator="abcd"[int(name[-1]) - 1], label=label)
    for number, votes in enumerate(EARLIER)
    for name, label in votes.items()
]


@settings(max_examples=30)
@given(st.lists(WORDS | QUERIES, min_size=20, max_size=50), st.booleans())
def test_readers_agree_however_the_two_topics_interleave(log, queries_first):
    live, later = ProjectState(), ProjectState()
    for message in HISTORY + log:
        (live.add_query if isinstance(message, Query) else live.add_label)(message)
        live.crowd()
    for message in sorted(HISTORY + log, key=lambda message: isinstance(message, Query) != queries_first):
        (later.add_query if isinstance(message, Query) else later.add_label)(message)

    assert live.labels == later.labels
    assert all(label in live.votes(key).values() for key, label in live.labels.items())
    assert (live.crowd(), live.queries.by_usefulness()) == (later.crowd(), later.queries.by_usefulness())


def disputed(state, votes=1, max_votes=3):
    return {
        each.request.id: each.votes
        for each in disputes(state, state.queries.standing.values(), votes, max_votes)
    }


@pytest.fixture
def trio():
    return state_of([{name: "good"} for name in "abc"])


@pytest.mark.parametrize(
    ("predicted", "votes", "wanted"),
    [
        ("good", {"a": "good"}, None),
        (None, {"a": "good"}, None),
        ("bad", {"a": "good"}, 2),
        ("bad", {"a": "good", "b": "good"}, None),
        ("bad", {"a": "good", "b": "bad"}, 3),
        (None, {"a": "good", "b": "bad"}, 3),
        ("bad", {"a": "good", "b": "bad", "d": "good"}, None),
        ("bad", {}, None),
    ],
)
def test_a_further_vote_is_for_a_label_that_the_model_or_another_vote_disputes(
    trio, predicted, votes, wanted
):
    trio.add_query(query("text", predicted))
    vote(trio, "text", **votes)
    assert disputed(trio).get("text") == wanted
    assert disputed(trio, max_votes=1) == {}


def test_a_proven_annotator_is_checked_only_when_the_model_is_sure():
    state = state_of(crowd_votes(200, (0, 0.1, 0.3), classes=["good", "bad"])[1])
    for key, name, confidence in [("careful", 1, 0.6), ("careless", 3, 0.6), ("flat", 1, 0.99)]:
        state.add_query(query(key, "bad", confidence))
        vote(state, key, **{f"oracle-{name}": "good"})
    assert list(disputed(state)) == ["careless", "flat"]


def test_a_vote_is_asked_for_once_and_never_of_nobody(trio):
    for dispute in disputes(trio, trio.queries.standing.values(), 5, 3):
        assert dispute.query(trio, 0, None).cost == 1
        trio.add_query(dispute.query(trio, 0, None))
    assert (len(trio.queries.short_of_votes), disputed(trio, votes=5)) == (3, {})
    vote(trio, "0", b="good")
    vote(trio, "1", a="good", c="good")
    assert disputed(trio, votes=5) == {"0": 3}
    assert votes_at_first(trio, 5) == 3


def test_seed_labels_and_colleagues_who_have_left_do_not_count_as_present():
    state = ProjectState()
    state.add_label(Label(text="Dull", annotator="seed", label="bad"))
    present = []
    for number, name in enumerate(["ann", "bob", *["ann"] * 100]):
        state.add_query(query(str(number), "bad"))
        vote(state, str(number), **{name: "good"})
        present.append((votes_at_first(state, 3), bool(disputed(state))))
    assert (present[0], present[1], present[-1]) == ((1, False), (2, True), (1, False))


def test_simulated_annotators_spread_their_traits_and_err_independently():
    team = simulated_annotators(5, noise=(0, 0.4), delay=7)
    assert [each.noise for each in team] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert [each.delay for each in team] == [7] * 5
    errors = [{n for n in range(2000) if each.answer(str(n), "a", "ab") == "b"} for each in team[3:]]
    assert len(set.intersection(*errors)) / 2000 == pytest.approx(0.3 * 0.4, abs=0.03)
    with pytest.raises(AltextError, match="The delay has 3 values, but there are 5 annotators"):
        simulated_annotators(5, delay=(1, 2, 3))


def test_a_team_gives_each_vote_to_another_annotator_and_the_same_one_after_a_restart():
    state, team, annotators = ProjectState(), SimulatedTeam(), simulated_annotators(5)
    state.add_query(query("text", votes=3))
    first, *others = team.take(state.queries, 0, annotators)
    assert len({first, *others}) == 3
    vote(state, "text", **{first.annotator.name: "good"})
    assert team.take(state.queries, 0, annotators) == []
    assert SimulatedTeam().take(state.queries, 0, annotators) == others
