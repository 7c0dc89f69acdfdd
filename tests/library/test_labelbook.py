import pytest
from hypothesis import given
from hypothesis import strategies as st

from altext.labelbook import MOST_WORDS, LabelBook
from altext.messages import BadRecord, Label, Query
from altext.settings import MAX_CLASSES
from altext.text.identity import text_id

DULL = text_id("Dull")


def query(text):
    return Query(id=text_id(text), review="r", text=text, reason="strategy", label=None, probabilities={})


@pytest.fixture
def book():
    book = LabelBook()
    book.add_query(query("Dull"))
    return book


def test_a_label_answers_its_query_once(book):
    assert book.pending == {DULL}
    for changes in ([("Dull", "bad")], []):
        book.add_label(Label(id=DULL, label="bad"))
        assert book.take_changes() == changes
    assert not book.pending


def test_the_first_query_stands(book):
    book.add_label(Label(id=DULL, label="bad"))
    book.add_query(query("  DULL "))
    assert (book.queries.count, book.pending, book.take_changes()) == (1, set(), [("Dull", "bad")])


def test_a_label_waits_for_its_query():
    book = LabelBook()
    book.add_label(Label(id=DULL, label="bad"))
    assert (book.take_changes(), book.unmatched) == ([], 1)
    book.add_query(query("Dull"))
    assert (book.take_changes(), book.unmatched, book.pending) == ([("Dull", "bad")], 0, set())


def test_a_seed_label_needs_no_query():
    book = LabelBook()
    book.add_label(Label(text="Dull", label="bad"))
    assert (book.take_changes(), book.queries.count) == ([("Dull", "bad")], 0)


@pytest.mark.parametrize(
    ("word", "label", "pending"),
    [({"label": "good"}, "good", False), ({"skip": True}, None, False), ({"retract": True}, None, True)],
)
def test_an_annotators_latest_word_stands(book, word, label, pending):
    book.add_label(Label(id=DULL, label="bad"))
    book.take_changes()
    book.add_label(Label(id=DULL, **word))
    assert book.take_changes() == [("Dull", label)]
    assert bool(book.pending) == pending


def test_most_annotators_win_and_the_latest_breaks_a_tie(book):
    standing = []
    for annotator, word in [("a", "bad"), ("b", "good"), ("c", "bad"), ("d", "odd"), ("c", None)]:
        book.add_label(Label(id=DULL, annotator=annotator, label=word, retract=word is None))
        standing.append(book.labels[DULL])
    assert standing == ["bad", "good", "bad", "bad", "odd"]


def test_a_refused_label_changes_nothing():
    book = LabelBook(["good", "bad"])
    book.add_label(Label(text="Dull", label="bad"))
    with pytest.raises(BadRecord, match="'meh' is not one of the project's classes: good, bad"):
        book.add_label(Label(text="Dull", label="meh"))
    with pytest.raises(BadRecord, match="not that of the text"):
        book.add_label(Label(id=DULL, text="Fine", label="good"))
    assert book.labels == {DULL: "bad"}


def test_a_flood_of_classes_stops_at_the_limit(book):
    for number in range(MAX_CLASSES):
        book.add_label(Label(id=DULL, label=str(number)))
    with pytest.raises(BadRecord, match="the limit is 200"):
        book.add_label(Label(id=DULL, label="one more"))
    book.add_label(Label(id=DULL, label="7"))
    assert book.labels == {DULL: "7"}


def test_a_flood_of_annotators_on_one_text_stops_at_the_limit(book):
    for number in range(MOST_WORDS):
        book.add_label(Label(id=DULL, annotator=str(number), label="bad"))
    with pytest.raises(BadRecord, match="500 annotators have answered"):
        book.add_label(Label(id=DULL, annotator="one more", label="bad"))
    book.add_label(Label(id=DULL, annotator="7", label="good"))
    assert (len(book.votes(DULL)), book.votes(DULL)["7"]) == (MOST_WORDS, "good")


TEXTS = st.sampled_from("xyz")
WORDS = st.builds(
    lambda text, annotator, word: Label(id=text_id(text), annotator=annotator, **word),
    TEXTS,
    st.sampled_from("ab"),
    st.sampled_from([{"label": "good"}, {"label": "bad"}, {"skip": True}, {"retract": True}]),
)


@given(st.lists(WORDS | TEXTS.map(query), max_size=25))
def test_a_learner_that_follows_the_log_agrees_with_one_that_reads_it_afterwards(log):
    live, taught = LabelBook(), {}
    for message in log:
        (live.add_query if isinstance(message, Query) else live.add_label)(message)
        taught.update(live.take_changes())

    later = LabelBook()
    for message in sorted(log, key=lambda message: isinstance(message, Query)):
        (later.add_query if isinstance(message, Query) else later.add_label)(message)
    assert {text: label for text, label in taught.items() if label} == dict(later.take_changes())
    assert live.pending == later.pending


def test_labels_and_predictions_of_an_old_class_count_as_the_new_one():
    book = LabelBook(["good", "bad"], renamed={"awful": "poor", "poor": "bad", "meh": "bad"})
    odds = {"good": 0.25, "awful": 0.5, "meh": 0.25}
    book.add_query(
        query("Dull").model_copy(update={"reason": "audit", "label": "awful", "probabilities": odds})
    )
    for annotator, label in [("a", "awful"), ("b", "meh"), ("c", "good")]:
        book.add_label(Label(id=DULL, annotator=annotator, label=label))
    book.add_answers([("Slow", "poor")])
    assert book.take_changes() == [("Dull", "bad"), ("Slow", "bad")]
    assert book.votes(DULL) == {"a": "bad", "b": "bad", "c": "good"}
    assert (book.accuracy().accuracy, book.queries.standing[DULL].confidence) == (1, 0.75)


def test_a_class_can_get_its_old_name_back():
    book = LabelBook(["good", "bad"], renamed={"bad": "poor", "poor": "bad"})
    book.add_answers([("Dull", "bad"), ("Slow", "poor")])
    assert set(book.labels.values()) == {"bad"}


def further(votes, **keys):
    return query("Dull").model_copy(update={"reason": "vote", "votes": votes, **keys})


def test_a_query_for_several_votes_stays_open_to_those_who_have_not_spoken():
    book = LabelBook()
    book.add_query(query("Dull").model_copy(update={"votes": 3}))
    wanted = []
    for word in [{"label": "bad"}, {"label": "good"}, {"annotator": "b", "skip": True}]:
        book.add_label(Label(id=DULL, **{"annotator": "a"} | word))
        wanted.append([name for name in "abc" if book.wants_vote_from(DULL, name)])
    assert wanted == [["b", "c"], ["b", "c"], ["c"]]
    assert (book.pending, book.queue_for("a"), len(book.queue_for("c"))) == (set(), [], 1)
    book.add_label(Label(id=DULL, annotator="c", label="good"))
    assert not book.wants_vote_from(DULL, "d")
    assert book.words(DULL) == {"a": "good", "b": None, "c": "good"}


def test_a_further_vote_reopens_a_query_once_and_until_it_expires(book):
    book.add_label(Label(id=DULL, annotator="a", label="bad"))
    book.add_query(further(2, expires=10))
    book.add_query(further(2, expires=99))
    book.queries.expire(9)
    assert (book.queries.count, book.wants_vote_from(DULL, "b")) == (1, True)
    book.queries.expire(10)
    assert (book.queries.open(), book.queries.expired, book.labels) == ([], set(), {DULL: "bad"})


@pytest.mark.parametrize("committed", [False, True])
def test_a_further_vote_is_forgotten_unless_it_reached_the_log(book, committed):
    book.add_label(Label(id=DULL, annotator="a", label="bad"))
    book.add_query(further(2), logged=False)
    if committed:
        book.add_query(further(2))
    book.queries.drop_unlogged()
    assert book.wants_vote_from(DULL, "b") == committed
    assert book.queries.standing[DULL].votes == 1 + committed


@pytest.mark.parametrize(("at_first", "accuracy"), [(1, 0), (3, 1)])
def test_votes_that_were_asked_for_because_the_model_objected_do_not_raise_its_accuracy(at_first, accuracy):
    book = LabelBook()
    book.add_query(query("Dull").model_copy(update={"reason": "audit", "label": "good", "votes": at_first}))
    book.add_query(further(3))
    for annotator, label in [("a", "bad"), ("b", "good"), ("c", "good")]:
        book.add_label(Label(id=DULL, annotator=annotator, label=label))
    assert (book.labels[DULL], book.accuracy().accuracy) == ("good", accuracy)
