"""The local index, on both buses."""

import random
import shutil
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kafka import TopicPartition

from altext.text.identity import text_id
from altext_services.bus.contract import Record, Topic
from altext_services.project.index import Index, Tail, open_index
from tests.harness import Project, eventually


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ALTEXT_CACHE", str(tmp_path / "cache"))


def send(project, *texts, partition=0):
    project.write("reviews", *({"text": text} for text in texts), partition=partition)


def indexed(project):
    index = project.enter_context(closing(open_index(project.options)))
    with closing(Tail(project.bus, index)) as tail:
        ends = sum(sum(each.values()) for each in tail.ends().values())
        eventually(lambda: not tail.follow(0.02) and tail.progress()[0] >= ends)
    return index


def found(index, words):
    return [hit.text for hit in index.texts.search(words, 10)]


def test_it_holds_each_text_once_and_goes_on_where_it_stopped(project):
    send(project, "Cold soup", "  ", "COLD  soup")
    project.write("reviews", b"not json", {"text": "Warm bread", "id": "mine"})
    assert [(each.review, each.text) for each in indexed(project).texts] == [
        ("0-0", "Cold soup"),
        ("mine", "Warm bread"),
    ]
    send(project, "Cold tea", partition=2)
    index = indexed(project)
    assert found(index, "cold") == ["Cold tea", "Cold soup"]
    assert index.texts.get(text_id("warm BREAD")).review == "mine"
    assert len(index.texts) == len(index.texts.sample(9, random.Random(0))) == 3
    assert sum(count.records for count in index.places.counts(Topic.REVIEWS).values()) == 6


def test_two_tails_copy_each_record_once(sqlite_project):
    made = {"label": "good", "probabilities": {"good": 1}, "queried": False, "meta": None}
    send(sqlite_project, "One", "Two")
    sqlite_project.write("predictions", made | {"id": "a"}, made | {"id": "b"})
    with closing(open_index(sqlite_project.options)) as index:
        for tail in [Tail(sqlite_project.bus, index) for _ in range(2)]:
            assert tail.follow()
        assert [each.id for each in index.predictions.following({0: 0}, 10)] == ["a", "b"]
        assert (
            index.places.counts(Topic.REVIEWS)[0].records == sum(index.predictions.by_tick(0).values()) == 2
        )


def test_search_takes_words_phrases_and_exclusions(sqlite_project):
    texts = ["Refunded at last", "No refund,<br />no café", "The last refund", "この映画は最高でした"]
    send(sqlite_project, *texts)
    index = indexed(sqlite_project)
    assert found(index, "refunds") == texts[2::-1]
    assert found(index, '"last refund"') == [texts[2]]
    assert found(index, "refund -last") == found(index, "CAFE") == [texts[1]]
    assert found(index, "映画") == [texts[3]]
    assert found(index, "br") == found(index, "画映") == found(index, "***") == []
    first = index.texts.search("refund", 2)
    assert [hit.text for hit in index.texts.search("refund", 2, first[-1].number)] == [texts[0]]


@pytest.fixture(scope="module")
def small_index(tmp_path_factory):
    with closing(Index(tmp_path_factory.mktemp("index") / "small.sqlite")) as index:
        index.texts.add(index.texts.decode([Record(0, 0, 0, b'{"text": "plain words"}')]))
        yield index


@given(st.lists(st.sampled_from([*'"-*():^{}+ \0', "NOT", "OR", "NEAR", "text:"]) | st.text(max_size=3)))
def test_nothing_that_is_typed_is_taken_for_syntax(small_index, pieces):
    assert found(small_index, "absent " + "".join(pieces)) == []


def test_a_log_that_was_made_anew_is_indexed_anew(tmp_path):
    for text in ("First log", "Second log"):
        with Project(str(tmp_path / text), "test") as project:
            if text == "Second log":
                shutil.copytree(tmp_path / "First log/index", tmp_path / text / "index")
            send(project, text)
            assert found(indexed(project), "log") == [text]


def test_a_damaged_index_is_built_again(sqlite_project):
    send(sqlite_project, "Still here")
    index = indexed(sqlite_project)
    index.close()
    index.path.write_bytes(b"junk" * 1000)
    assert found(indexed(sqlite_project), "here") == ["Still here"]


def test_reviews_that_kafka_has_dropped_leave_the_index(kafka_project, admin):
    send(kafka_project, "Old secret", "New secret")
    assert len(indexed(kafka_project).texts) == 2
    admin.delete_records({TopicPartition(kafka_project.bus.full_name("reviews"), 0): 1})
    index = indexed(kafka_project)
    assert (found(index, "secret"), len(index.texts)) == (["New secret"], 1)
