import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from altext.labels.state import MOST_ANNOTATORS, ProjectState
from altext.messages import BadRecord, Label, Query
from altext.settings import MAX_CLASSES
from altext.text.identity import text_id

DULL = text_id("Dull")


def query(text):
    return Query(id=text_id(text), review="r", text=text, reason="strategy", label=None, probabilities={})


def labelled(state):
    return [(state.text(key), label) for key, label in state.labels.items()]


@pytest.fixture
def state():
    state = ProjectState()
    state.add_query(query("Dull"))
    return state


def test_a_label_answers_its_query_once(state):
    assert state.pending == {DULL}
    for _ in range(2):
        state.add_label(Label(id=DULL, label="bad"))
        assert (state.labels, state.crowd().votes) == ({DULL: "bad"}, 1)
    assert not state.pending


def test_the_first_query_stands(state):
    state.add_label(Label(id=DULL, label="bad"))
    state.add_query(query("  DULL "))
    assert (state.queries.count, state.pending, labelled(state)) == (1, set(), [("Dull", "bad")])


def test_a_label_waits_for_its_query():
    state = ProjectState()
    state.add_label(Label(id=DULL, label="bad"))
    assert (labelled(state), state.unmatched) == ([], 1)
    state.add_query(query("Dull"))
    assert (labelled(state), state.unmatched, state.pending) == ([("Dull", "bad")], 0, set())


def test_a_seed_label_needs_no_query():
    state = ProjectState()
    state.add_label(Label(text="Dull", label="bad"))
    assert (labelled(state), state.queries.count) == ([("Dull", "bad")], 0)


@pytest.mark.parametrize(
    ("word", "label", "pending"),
    [({"label": "good"}, "good", False), ({"skip": True}, None, False), ({"retract": True}, None, True)],
)
def test_an_annotators_latest_word_stands(state, word, label, pending):
    state.add_label(Label(id=DULL, label="bad"))
    state.add_label(Label(id=DULL, **word))
    assert state.labels.get(DULL) == label
    assert bool(state.pending) == pending


def test_most_annotators_win_and_the_latest_breaks_a_tie(state):
    standing = []
    for annotator, word in [("a", "bad"), ("b", "good"), ("c", "bad"), ("d", "odd"), ("c", None)]:
        state.add_label(Label(id=DULL, annotator=annotator, label=word, retract=word is None))
        standing.append(state.labels[DULL])
    assert standing == ["bad", "good", "bad", "bad", "odd"]


def test_a_refused_label_changes_nothing():
    state = ProjectState(["good", "bad"])
    state.add_label(Label(text="Dull", label="bad"))
    with pytest.raises(BadRecord, match="'meh' is not one of the project's classes: good, bad"):
        state.add_label(Label(text="Dull", label="meh"))
    with pytest.raises(BadRecord, match="not that of the text"):
        state.add_label(Label(id=DULL, text="Fine", label="good"))
    assert state.labels == {DULL: "bad"}


def test_a_flood_of_classes_stops_at_the_limit_until_one_is_withdrawn(state):
    state.add_answers([(f"text {number}", str(number)) for number in range(MAX_CLASSES)])
    with pytest.raises(BadRecord, match="the limit is 200"):
        state.add_label(Label(id=DULL, label="one more"))
    state.add_label(Label(text="text 0", label="7"))
    state.add_label(Label(id=DULL, label="one more"))
    assert (state.labels[DULL], "0" in state.timeline.classes) == ("one more", False)


def test_a_flood_of_annotators_on_one_text_stops_at_the_limit(state):
    for number in range(MOST_ANNOTATORS):
        state.add_label(Label(id=DULL, annotator=str(number), label="bad"))
    with pytest.raises(BadRecord, match="500 annotators have answered"):
        state.add_label(Label(id=DULL, annotator="one more", label="bad"))
    state.add_label(Label(id=DULL, annotator="7", label="good"))
    assert (len(state.votes(DULL)), state.votes(DULL)["7"]) == (MOST_ANNOTATORS, "good")


TEXTS = st.sampled_from("xyz")
WORDS = st.builds(
    lambda text, annotator, word: Label(id=text_id(text), annotator=annotator, **word),
    TEXTS,
    st.sampled_from("ab"),
    st.sampled_from([{"label": "good"}, {"label": "bad"}, {"skip": True}, {"retract": True}]),
)


@given(st.lists(WORDS | TEXTS.map(query), max_size=25))
def test_a_learner_that_follows_the_log_agrees_with_one_that_reads_it_afterwards(log):
    later = followed(sorted(log, key=lambda message: isinstance(message, Query)))
    assert conclusions(followed(log)) == conclusions(later)


def followed(log, every=1):
    state = ProjectState()
    for number, message in enumerate(log):
        (state.add_query if isinstance(message, Query) else state.add_label)(message)
        if not number % every:
            conclusions(state)
    return state


def conclusions(state):
    timeline = state.timeline
    concepts = [(timeline.concept(key), timeline.came_after_alarm(key)) for key in state.labels]
    drift = timeline.drift.onsets, timeline.drift.suspicious, concepts, timeline.last_change
    people = state.crowd(), timeline.presence.annotators, set(state.pending)
    return labelled(state), list(timeline.classes), drift, people, list(state.audits()), state.accuracy()


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), bad_from=st.integers(40, 120), shared=st.sampled_from([0, 0.5]))
def test_a_withdrawn_label_leaves_all_as_if_the_log_had_never_had_it(seed, bad_from, shared):
    rng, log, withdrawals, never = random.Random(seed), [], [], []
    for number in range(160):
        truth, text = rng.choice("xy"), f"text {number}"
        said = {"label": truth, "probabilities": {truth: 0.9}, "reason": rng.choice(["audit", "strategy"])}
        log.append(query(text).model_copy(update=said))
        never.append(log[-1])
        for annotator in rng.sample("abcd", 1 + 2 * (rng.random() < shared)):
            is_bad = bad_from <= number < bad_from + 25 or rng.random() < 0.05
            label = rng.choice(["xy".replace(truth, "")] * 9 + ["odd"]) if is_bad else truth
            log.append(Label(id=text_id(text), annotator=annotator, label=label))
            if is_bad and (is_bad := rng.random() < 0.95):
                says = rng.choice([{"retract": True}, {"label": truth}, {"skip": True}])
                withdrawals.append(Label(id=text_id(text), annotator=annotator, **says))
            never += [] if is_bad else [log[-1]]
    rng.shuffle(withdrawals)
    assert followed(log, every=50).drifts
    never += [each for each in withdrawals if not each.retract]
    assert conclusions(followed(log + withdrawals, every=7)) == conclusions(followed(never, every=10**6))


def test_labels_and_predictions_of_an_old_class_count_as_the_new_one():
    state = ProjectState(["good", "bad"], renamed={"awful": "poor", "poor": "bad", "meh": "bad"})
    odds = {"good": 0.25, "awful": 0.5, "meh": 0.25}
    state.add_query(
        query("Dull").model_copy(update={"reason": "audit", "label": "awful", "probabilities": odds})
    )
    for annotator, label in [("a", "awful"), ("b", "meh"), ("c", "good")]:
        state.add_label(Label(id=DULL, annotator=annotator, label=label))
    state.add_answers([("Slow", "poor")])
    assert labelled(state) == [("Dull", "bad"), ("Slow", "bad")]
    assert state.votes(DULL) == {"a": "bad", "b": "bad", "c": "good"}
    assert (state.accuracy().accuracy, state.queries.standing[DULL].confidence) == (1, 0.75)


def test_a_class_can_get_its_old_name_back():
    state = ProjectState(["good", "bad"], renamed={"bad": "poor", "poor": "bad"})
    state.add_answers([("Dull", "bad"), ("Slow", "poor")])
    assert set(state.labels.values()) == {"bad"}


def further(votes, **keys):
    return query("Dull").model_copy(update={"reason": "vote", "votes": votes, **keys})


def test_a_query_for_several_votes_stays_open_to_those_who_have_not_spoken():
    state = ProjectState()
    state.add_query(query("Dull").model_copy(update={"votes": 3}))
    wanted = []
    for word in [{"label": "bad"}, {"label": "good"}, {"annotator": "b", "skip": True}]:
        state.add_label(Label(id=DULL, **{"annotator": "a"} | word))
        wanted.append([name for name in "abc" if state.wants_vote_from(DULL, name)])
    assert wanted == [["b", "c"], ["b", "c"], ["c"]]
    assert (state.pending, state.queue_for("a"), len(state.queue_for("c"))) == (set(), [], 1)
    state.add_label(Label(id=DULL, annotator="c", label="good"))
    assert not state.wants_vote_from(DULL, "d")
    assert state.annotations(DULL) == {"a": "good", "b": None, "c": "good"}


def test_a_further_vote_reopens_a_query_once_and_until_it_expires(state):
    state.add_label(Label(id=DULL, annotator="a", label="bad"))
    state.add_query(further(2, expires=10))
    state.add_query(further(2, expires=99))
    state.queries.expire(9)
    assert (state.queries.count, state.wants_vote_from(DULL, "b")) == (1, True)
    state.queries.expire(10)
    assert (state.queries.open(), state.queries.expired, state.labels) == ([], {}, {DULL: "bad"})


@pytest.mark.parametrize("committed", [False, True])
def test_a_further_vote_is_forgotten_unless_it_reached_the_log(state, committed):
    state.add_label(Label(id=DULL, annotator="a", label="bad"))
    state.add_query(further(2), logged=False)
    if committed:
        state.add_query(further(2))
    state.queries.drop_unlogged()
    assert state.wants_vote_from(DULL, "b") == committed
    assert state.queries.standing[DULL].votes == 1 + committed


@pytest.mark.parametrize(("at_first", "accuracy"), [(1, 0), (3, 1)])
def test_votes_that_were_asked_for_because_the_model_objected_do_not_raise_its_accuracy(at_first, accuracy):
    state = ProjectState()
    state.add_query(query("Dull").model_copy(update={"reason": "audit", "label": "good", "votes": at_first}))
    state.add_query(further(3))
    for annotator, label in [("a", "bad"), ("b", "good"), ("c", "good")]:
        state.add_label(Label(id=DULL, annotator=annotator, label=label))
    assert (state.labels[DULL], state.accuracy().accuracy) == ("good", accuracy)
