"""Another program's topic as a project's input."""

import json
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from altext.errors import AltextError
from altext.messages import BadRecord, Review
from altext_services.bus.contract import Topic
from altext_services.bus.foreign import ForeignInput
from altext_services.bus.records import readable
from altext_services.options.input import InputOptions
from altext_services.workers.learner.intake import adopt_input

LEARN = ("learn", "--close-read", 0, "--exit-when-idle", 0.5)
TICKET = {
    "n": 7,
    "subject": "Late",
    "mail": {"body": "Where is it?", "parts": [{"t": "first"}]},
    "a.b": "dotted",
}
# A schema registry's header, then one string.
AVRO = b"\x00\x00\x00\x00\x01\x1cA fine evening"
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "b", "0", "id"]), inner),
    max_leaves=8,
)


def read(value, key=None, **layout):
    encoded = value if isinstance(value, bytes | None) else json.dumps(value).encode()
    review = ForeignInput(topic="t", **layout).review(key, encoded)
    return review.text, review.id


@pytest.fixture
def tickets(admin):
    name = f"Support_tickets-{uuid.uuid4().hex[:8]}"
    admin.create_topics({name: {"num_partitions": 2}}, wait_for_metadata=True)
    return name


def adopt(project, **options):
    adopt_input(project.bus, InputOptions(**{f"input_{key}": value for key, value in options.items()}))


def texts(project):
    return sorted(review.text for review in readable(project.connect().records(Topic.REVIEWS), Review))


def test_the_text_and_the_id_are_taken_from_where_they_are_said_to_be():
    assert read(TICKET, text=["subject", "absent", "mail.body"], id="n") == ("Late\n\nWhere is it?", "7")
    assert read(TICKET, text=["mail.parts.0.t", "a.b"], id="mail") == ("first\n\ndotted", None)
    assert read({"text": "Fine", "id": "r1"}) == ("Fine", "r1")
    assert read("Grüße\n".encode(), b"k1", text=["@value"], id="@key") == ("Grüße\n", "k1")
    assert read(b"Fine", b"\x00\x00\x01\xff", text=["@value"], id="@key") == ("Fine", "000001ff")
    assert read(b"Fine", None, text=["@value"], id="@key") == ("Fine", None)


@pytest.mark.parametrize(
    ("value", "fields", "words"),
    [
        (None, ["text"], "no value"),
        (b"{", ["text"], "Invalid JSON"),
        (b"[" * 5000 + b"]" * 5000, ["text"], "recursion limit"),
        (b"null", ["text"], "not a JSON object"),
        (TICKET, ["title", "mail.text"], "no field title or mail.text"),
        (TICKET, ["subject", "n"], "n: expected a string, not 7"),
        (b"\xff", ["@value"], "not UTF-8"),
        (AVRO, ["@value"], "binary"),
        (b"x" * 100_001, ["@value"], "at most 100000 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_record_without_a_text_says_why(value, fields, words):
    with pytest.raises(BadRecord, match=words):
        read(value, text=fields)


@given(JSON_VALUES | st.binary(), st.binary(), st.sampled_from([["a"], ["a.0.b", "b"], ["@value"]]))
def test_any_record_is_a_review_that_can_be_read_back_or_a_bad_record(value, key, fields):
    encoded = value if isinstance(value, bytes) else json.dumps(value).encode()
    for own_id in ("id", "@key"):
        try:
            review = ForeignInput(topic="t", text=fields, id=own_id).review(key, encoded)
        except BadRecord as error:
            assert str(error)
        else:
            assert Review.decode(review.encode()) == review


def test_a_learner_reads_the_topic_and_the_project_remembers_it(altext, kafka_project, tickets, kcat, admin):
    project = kafka_project
    kcat(tickets, b"t1\t" + json.dumps(TICKET).encode(), b't2\t{"text": "No subject"}', flags=("-p", 1))
    layout = ("--input-topic", tickets, "--input-text", "subject,mail.body", "--input-id", "@key")
    altext.run(*LEARN, *layout, *project.flags)
    admin.create_partitions({tickets: 5})
    admin.wait_for_topics([tickets])
    kcat(tickets, b't3\t{"subject": "Thanks"}', flags=("-p", 4))
    altext.run(*LEARN, *project.flags)

    assert sorted(each["id"] for each in project.read("predictions")) == ["t1", "t3"]
    assert project.read("queries")[0]["text"] == "Late\n\nWhere is it?"
    (reject,) = project.read("rejects")
    assert reject == {"topic": tickets, "partition": 1, "offset": 1} | {
        "reason": "there is no field subject or mail.body",
        "record": '{"text": "No subject"}',
    }
    assert texts(project) == ["Late\n\nWhere is it?", "Thanks"]
    assert altext.json("status", *project.flags)["reviews"] == 3

    project.bus.checkpoints()
    with pytest.raises(AltextError, match="never writes to another program's topic"):
        project.write("reviews", {"text": "Mine"})
    with pytest.raises(AltextError, match=f"already reads {tickets} from its start"):
        adopt(project, topic=tickets, **{"from": "end"})


def test_the_end_is_where_the_topic_ended_at_the_first_start(kafka_project, tickets, kcat):
    for text in (b"old", b"new", b"newer"):
        kcat(tickets, text)
        adopt(kafka_project, topic=tickets, text="@value", **{"from": "end"})
    assert texts(kafka_project) == ["new", "newer"]


def test_an_input_that_cannot_be_right_is_refused_and_not_remembered(kafka_project, tickets, kcat):
    kcat(tickets, *[json.dumps(TICKET).encode()] * 3)
    for options, words in [
        ({"topic": tickets}, r"None of the newest 3 records .* \(there is no field text\)"),
        ({"topic": "misspelt"}, "Kafka has no topic misspelt"),
        ({"topic": kafka_project.bus.full_name("queries")}, "one of this project's own topics"),
        ({"text": "subject"}, "add --input-topic"),
    ]:
        with pytest.raises(AltextError, match=words):
            adopt(kafka_project, **options)
    kafka_project.write("reviews", {"text": "Not yet predicted"})
    with pytest.raises(AltextError, match=r"already reads .*\.reviews"):
        adopt(kafka_project, topic=tickets, text="subject")
    assert texts(kafka_project) == ["Not yet predicted"]


def test_the_embedded_log_has_no_other_topics(sqlite_project):
    with pytest.raises(AltextError, match="only be read on Kafka"):
        adopt(sqlite_project, topic="tickets")


def test_avro_stops_the_learner_with_one_message_and_no_rejects(altext, kafka_project, tickets, kcat):
    # The topic is empty when it is adopted, so only the running learner can find out.
    adopt(kafka_project, topic=tickets)
    kcat(tickets, *[AVRO] * 5000)
    assert "They look like Avro" in altext.refusal(*LEARN, *kafka_project.flags)
    assert kafka_project.read("rejects") == []
