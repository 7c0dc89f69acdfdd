"""The learner, driven by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from altext.messages import BadRecord, Label
from altext.settings import MAX_CLASSES, LearnerSettings
from altext.stream.learner import StreamLearner
from altext.stream.ledger import Ledger
from altext.text.encoder import TextEncoder
from tests.reviews import labelled_reviews

PROBES = ["What a wonderful, charming film.", "What a terrible, boring film."]


@pytest.fixture(scope="module")
def make(encoder):
    return lambda **options: StreamLearner(encoder, LearnerSettings(**{"close_read": 0} | options))


def decide(learner, texts, credit=0):
    return learner.decide(texts, [Ledger.opening(credit)] * len(texts))


def teach(learner, answers):
    learner.state.add_answers(list(answers))
    learner.catch_up()


def teach_and_show(learner, rows):
    decide(learner, [text for text, _ in rows])
    teach(learner, rows)
    return learner


def test_with_no_class_there_is_no_prediction_and_with_one_no_certainty(make):
    learner = make()
    assert decide(learner, PROBES).labels == [None, None]
    teach(learner, [("fine", "good"), ("nice", "good")])
    decisions = decide(learner, PROBES)
    assert decisions.labels == ["good", "good"]
    assert decisions.probabilities.max() < 0.9


def test_a_text_that_is_empty_after_cleaning_gets_the_class_shares_and_no_query(make):
    learner = teach_and_show(make(close_read=1), [("superb", "good"), ("lovely", "good"), ("awful", "bad")])
    decisions = decide(learner, ["<br />", " ", "dreadful"], credit=10)
    assert np.allclose(decisions.probabilities[:2], [0.6, 0.4])
    assert [ask.row for ask in decisions.asks] == [2]
    assert decisions.read_closely.tolist() == [False, False, True]


def test_a_pending_or_labelled_text_is_not_asked_about(make):
    learner = make()
    teach(learner, [("labelled", "good")])
    assert decide(learner, ["pending"], credit=1).asks
    assert [ask.row for ask in decide(learner, ["Labelled", "PENDING ", "new", "New"], credit=10).asks] == [2]


@pytest.mark.parametrize("window", [1000, 10])
def test_the_latest_label_for_a_text_stands_in_the_window_and_beyond(make, window):
    rows = labelled_reviews(80)
    learner = teach_and_show(make(window=window), rows)
    assert decide(learner, PROBES).labels == ["good", "bad"]
    teach(learner, ((text, {"good": "bad", "bad": "good"}[label]) for text, label in rows))
    assert decide(learner, PROBES).labels == ["bad", "good"]
    assert learner.window_size == min(window, 80)
    teach(learner, ((text, None) for text, _ in rows))
    assert learner.window_size == 0
    assert decide(learner, PROBES).labels == [None, None]


@pytest.mark.parametrize("close_read", [0, 1])
def test_a_new_class_may_appear_at_any_time(make, close_read):
    learner = teach_and_show(make(close_read=close_read, window=30), labelled_reviews(60))
    decide(learner, PROBES)
    teach_and_show(
        learner, [(f"When will parcel {n} be delivered to my address?", "question") for n in range(8)]
    )
    while learner.catch_up():
        pass
    assert decide(learner, [*PROBES, "When is my parcel delivered?"]).labels == ["good", "bad", "question"]


def test_a_class_that_was_outvoted_before_is_learned_when_it_stands(make):
    learner = teach_and_show(make(), labelled_reviews(60))
    for annotator, label in ("a", "good"), ("b", "good"), ("c", "odd"):
        learner.state.add_label(Label(text="So-so", annotator=annotator, label=label))
    (ask,) = decide(learner, ["It was a hotel."], credit=50).asks
    learner.state.add_label(Label(id=ask.query.id, label="odd"))
    assert "odd" in decide(learner, PROBES).classes


def test_labels_outside_the_classes_or_past_the_limit_teach_nothing(make):
    for learner, labels, message in (
        (
            make(classes=("good", "bad")),
            ["good", "odd"],
            "'odd' is not one of the project's classes: good, bad",
        ),
        (make(), map(str, range(MAX_CLASSES + 1)), f"the limit is {MAX_CLASSES}"),
    ):
        with pytest.raises(BadRecord, match=message):
            teach(learner, ((f"text {label}", label) for label in labels))
        assert learner.window_size == 0


@pytest.mark.parametrize("close_read", [0, 1])
def test_names_or_descriptions_predict_from_the_first_review(make, close_read):
    assert decide(make(close_read=close_read, classes=("good", "bad")), PROBES).labels == ["good", "bad"]
    described = {"0": "I hated it, it was dreadful", "1": "I loved it, it was delightful"}
    learner = make(close_read=close_read, classes=("0", "1"), class_descriptions=described)
    assert decide(learner, PROBES).labels == ["1", "0"]


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_emoji_alone_can_be_learned(make, close_read):
    rng = np.random.default_rng(0)
    moods = {"good": list("👍😍🎉💯"), "bad": list("😡👎💩🤮")}
    rows = [("".join(rng.choice(moods[label], 5)), label) for label in ["good", "bad"] * 40]
    learner = teach_and_show(make(close_read=close_read), rows[:20])
    while learner.catch_up():
        pass
    assert decide(learner, [text for text, _ in rows[20:]]).labels == [label for _, label in rows[20:]]


def test_in_a_hurry_the_skim_reader_predicts_while_the_labels_are_still_being_read(model):
    cache, rows = {}, labelled_reviews(60)
    learner = StreamLearner(TextEncoder(model, cache), LearnerSettings(close_read=0.25))
    learner.is_hurried = True
    learner.state.add_answers(rows)
    learner.resume([text for text, _ in rows + labelled_reviews(100, seed=1)])
    assert decide(learner, PROBES).labels == ["good", "bad"]
    assert (len(cache), learner.model.classifier.close) == (3, None)
    while learner.catch_up():
        pass
    assert len(cache) == 162
    settled = learner.trainer.model(learner.state)
    unseen = ["A charming trip.", "A boring trip."]
    assert np.array_equal(learner.model.probabilities(unseen), settled.probabilities(unseen))


TEXTS = st.lists(
    st.sampled_from(["", "<p>", "good", "GOOD", "bad film", "good film", "👍", "x y z", "."]), max_size=6
)
ANSWERS = st.tuples(TEXTS, st.lists(st.sampled_from(["a", "b", "c", None]), min_size=6, max_size=6))
STEPS = st.lists(
    st.tuples(st.sampled_from(["decide", "decide", "teach", "recall", "idle"]), ANSWERS), max_size=12
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=120)
@given(
    steps=STEPS, shares=st.lists(st.sampled_from([0, 0.5, 1]), min_size=12, max_size=12), named=st.booleans()
)
def test_any_order_of_events_gives_valid_probabilities(make, steps, shares, named):
    learner = make(classes=("a", "b", "c") if named else (), window=10, close_read=shares[0])
    for (step, (texts, labels)), share in zip(steps, shares, strict=False):
        learner.close_share, learner.is_hurried = share, share < 1
        if step == "teach":
            teach(learner, zip(texts, labels, strict=False))
        elif step == "recall":
            learner.resume(texts)
        elif step == "idle":
            assert not all(learner.catch_up() for _ in range(50))
        elif texts:
            decisions = decide(learner, texts, credit=2)
            assert decisions.probabilities.shape == (len(texts), len(learner.model.classes))
            assert (decisions.probabilities >= 0).all()
            assert len(learner.model.classes) < 2 or np.allclose(
                decisions.probabilities.sum(axis=1), 1, atol=1e-4
            )


@pytest.mark.parametrize("close_read", [0, 0.25])
@pytest.mark.parametrize("classes", [(), ("good", "bad", "refund")])
def test_a_stream_of_one_review_does_not_overrule_the_seed_labels(make, close_read, classes):
    learner = make(close_read=close_read, classes=classes)
    teach(
        learner,
        labelled_reviews(20) + [(f"Please refund my money for order {n}", "refund") for n in range(10)],
    )
    decisions = decide(learner, ["I want my money back"])
    assert decisions.probabilities[0, learner.model.classes.index("refund")] > 0.1
    assert learner.trainer.model(learner.state).predict(["Please refund this order"]).labels == ["refund"]
