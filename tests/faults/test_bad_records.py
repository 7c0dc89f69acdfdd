"""What other programs may write."""

import json
import signal
from collections import Counter

from altext.settings import MAX_CLASSES
from altext_services.bus.contract import Topic
from altext_services.project import label_feed
from altext_services.project.label_feed import LabelFeed
from local_kafka.broker import free_port
from tests.harness import ask, eventually

LEARN = ("learn", "--close-read", 0)
BAD = {
    b'{"text": "cut sho': "Invalid JSON",
    b'{"text": "\xff\xfe"}': "Invalid JSON",
    rb'{"text": "half a pair \ud83d"}': "Invalid JSON",
    b"key\t": "no value",
    b'["text"]': "should be an object",
    b'{"text": {"a": 1}}': "text: Input should be a valid string",
    b'{"text": "deep", "meta": ' + b'{"a":' * 50_000 + b"1" + b"}" * 50_001: "recursion limit",
    b'{"text": "%s"}' % (b"x" * 100_001): "at most 100000 characters",
    b"\x01" * 950_000: "the limit is 900,000",
}


def test_each_bad_record_from_another_client_is_one_reject_and_the_stream_goes_on(
    altext, kafka_project, kcat
):
    project = kafka_project
    # The largest review that is allowed, in the characters that JSON makes longest.
    largest = {"id": "largest", "text": "\x01a" * 50_000, "meta": {"note": "\x01" * 16_000}}
    for topic in ("reviews", "labels"):
        kcat(project.bus.full_name(topic), *BAD, flags=("-p", 0, "-z", "zstd"))
    kcat(project.bus.full_name("reviews"), json.dumps(largest).encode(), flags=("-p", 0))
    altext.run(*LEARN, "--exit-when-idle", 0.5, *project.flags)

    for topic in ("reviews", "labels"):
        rejects = [each for each in project.read("rejects") if each["topic"].endswith(topic)]
        assert [each["offset"] for each in rejects] == list(range(len(BAD)))
        for reject, words in zip(rejects, BAD.values(), strict=True):
            assert words in reject["reason"]
    assert [(each["id"], each["queried"]) for each in project.read("predictions")] == [("largest", True)]


def test_a_long_run_of_rubbish_does_not_stop_a_stream_that_has_reviews(altext, sqlite_project):
    sqlite_project.write("reviews", *[b"rubbish"] * 9000, {"text": "Fine"}, *[b"rubbish"] * 50)
    altext.run(*LEARN, "--exit-when-idle", 0.5, *sqlite_project.flags)
    assert (len(sqlite_project.read("rejects")), len(sqlite_project.read("predictions"))) == (9050, 1)


def test_a_flood_of_distinct_labels_grows_neither_the_model_nor_the_metrics(altext, project):
    port, flood = free_port(), 3000
    project.write("labels", *[{"text": f"Word{n} here", "label": f"class {n}"} for n in range(flood)])
    project.write("reviews", *[{"text": f"Word{n} here"} for n in range(400)])
    learner = altext.start(*LEARN, "--metrics-port", port, *project.flags)
    assert {len(each["probabilities"]) for each in project.holds("predictions", 400)} == {MAX_CLASSES}
    project.holds("rejects", flood - MAX_CLASSES)
    page = eventually(lambda: "altext_reviews_total 400" in (text := ask(port, "/metrics")[1]) and text)
    learner.stop(signal.SIGTERM)
    assert 1 < page.count("altext_predictions_total{") <= MAX_CLASSES
    assert Counter(each["offset"] for each in project.read("rejects")) == Counter(range(MAX_CLASSES, flood))


def test_only_so_many_labels_wait_for_a_query_and_real_answers_still_count(sqlite_project, monkeypatch):
    monkeypatch.setattr(label_feed, "MOST_UNMATCHED", 5)
    project = sqlite_project
    feed = LabelFeed(project.bus, (), rejecting_from={})
    project.write("labels", *[{"id": f"unknown {n}", "label": "good"} for n in range(8)])
    feed.catch_up()
    query = {"review": "r", "text": "Fine", "reason": "strategy", "label": None, "probabilities": {}}
    project.write("queries", query | {"id": "real"})
    project.write("labels", {"id": "real", "label": "good"})
    # The answer is read before its query is.
    feed.follow_labels(0)
    assert (feed.state.unmatched, feed.state.labels) == (5, {"real": "good"})
    assert [(topic, reject.offset) for topic, reject in feed.bad_records] == [
        (Topic.LABELS, n) for n in (5, 6, 7)
    ]


def test_a_shorter_class_list_loses_no_label(altext, sqlite_project):
    project, learn = sqlite_project, (*LEARN, "--exit-when-idle", 0.2, *sqlite_project.flags)
    project.write("labels", *[{"text": f"It was {name}", "label": name} for name in ("good", "bad", "mixed")])
    altext.run(*learn, "--classes", "good,bad,mixed,unused")
    project.write("reviews", {"text": "Fine"})
    assert "'mixed'" in altext.run(*learn, "--classes", "good,bad,new").stderr
    assert list(project.read("predictions")[0]["probabilities"]) == ["good", "bad", "new", "mixed"]
    assert altext.json("status", *project.flags)["labels"] == 3
    altext.run(*learn, "--classes", "good,bad", "--drop-classes")
    assert altext.json("status", *project.flags)["labels"] == 2
