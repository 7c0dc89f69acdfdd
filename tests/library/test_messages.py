import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from altext import messages
from altext.messages import BadRecord, Label, PredictionRecord, Query, Review
from altext.settings import MAX_CLASSES

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["text", "id", "meta", "label", "skip"]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (None, "no value"),
        (b"not json", "Invalid JSON"),
        (b'{"text": "\xff"}', "Invalid JSON"),
        (b'{"text": "\\ud800"}', "Invalid JSON"),
        (b"[]", "object"),
        (b"{}", "text: Field required"),
        (b'{"text": 5}', "text: Input should be a valid string"),
        (b'{"text": "a", "meta": ' + b'{"a":' * 5000 + b"1" + b"}" * 5001, "recursion limit"),
        (json.dumps({"text": "a" * 100_001}).encode(), "at most 100000 characters"),
        (
            json.dumps({"text": "a", "meta": {"a": "b" * 100_000}}).encode(),
            "meta: the limit is 100,000 bytes",
        ),
        (b'{"text": "a", "meta": {"stars": NaN}}', "meta: a number is NaN or infinite"),
        (b'{"text": "a", "meta": {"a": [{"b": -1e999}]}}', "meta: a number is NaN or infinite"),
        (b" " * 900_001, "the limit is 900,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_review_is_refused_with_its_reason(value, reason):
    with pytest.raises(BadRecord, match=reason):
        Review.decode(value)


def test_other_programs_may_use_numbers_for_ids_and_labels_and_add_keys():
    assert Review.decode(b'{"text": "a", "id": 7, "label": "leak"}').encode() == b'{"text":"a","id":"7"}'
    assert Label.decode(b'{"text": "a", "label": 1}').label == "1"
    assert Label.decode(b'{"text": "a", "label": " good "}').label == "good"


@pytest.mark.parametrize(
    "word",
    [{"label": "a"}, {"text": " ", "label": "a"}, {"id": "q"}, {"id": "q", "label": " "}]
    + [{"id": "q", "label": "a", other: True} for other in ("skip", "retract")],
)
def test_a_label_must_say_one_thing_about_one_text(word):
    with pytest.raises(BadRecord):
        Label.decode(json.dumps(word).encode())


@pytest.mark.parametrize("kind", [Review, Label])
@given(value=st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_bytes_give_a_message_that_can_be_written_again_or_a_reason(kind, value):
    try:
        message = kind.decode(value)
    except BadRecord as error:
        assert str(error)
    else:
        assert kind.decode(message.encode()).text == message.text


@given(meta=st.dictionaries(st.text(), JSON))
def test_the_meta_of_any_accepted_review_reaches_its_prediction_unchanged(meta):
    try:
        review = Review.decode(json.dumps({"text": "a", "meta": meta}).encode())
    except BadRecord as error:
        assert "NaN or infinite" in str(error)
    else:
        prediction = PredictionRecord(id="r", label=None, probabilities={}, queried=False, meta=review.meta)
        assert json.loads(prediction.encode())["meta"] == meta


def test_the_largest_query_fits_in_a_kafka_record_and_can_be_read_back():
    # JSON spends six bytes on a control character.
    name = "\x01" * (messages.MAX_NAME_CHARACTERS - 3)
    query = Query(
        id="q",
        review=name,
        text="\x01" * messages.MAX_TEXT_CHARACTERS,
        reason="strategy",
        label=name,
        probabilities={f"{name}{number}": 0.123456 for number in range(MAX_CLASSES)},
    )
    assert len(query.encode()) < 1_000_000
    assert Query.decode(query.encode()) == query
