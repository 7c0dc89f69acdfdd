"""`altext learn`, judged by what it leaves on the log."""

import json
import signal
import subprocess
import urllib.request
from collections import Counter
from pathlib import Path

from kafka.record import MemoryRecords
from prometheus_client.parser import text_string_to_metric_families

from altext_services.bus.contract import Topic
from chaos.audit import breaches
from chaos.log import read_log
from local_kafka.broker import free_port
from tests.harness import eventually, write_csv
from tests.reviews import labelled_reviews

LEARN = ("learn", "--close-read", 0)
UNTIL_IDLE = (*LEARN, "--exit-when-idle", 1)
SEEDS = [{"text": text, "label": label} for text, label in labelled_reviews(40, seed=9)]
# In the order of their numbers in Kafka's record format.
CODECS = ("none", "gzip", "snappy", "lz4", "zstd")


def stored_codecs(admin, topic):
    """From the broker's own files, since a client may quietly send a batch uncompressed."""
    (broker,) = admin.describe_log_dirs()
    (segment,) = Path(broker["log_dirs"][0]["log_dir"], f"{topic}-0").glob("*.log")
    return {CODECS[batch.compression_type] for batch in MemoryRecords(segment.read_bytes())}


def test_without_an_oracle_no_label_reaches_the_learner(altext, project, tmp_path):
    altext.run("produce", write_csv(tmp_path / "a.csv", labelled_reviews(400)), *project.flags)
    altext.run(*UNTIL_IDLE, *project.flags)

    assert len(project.read("truth")) == 400
    predictions = project.read("predictions")
    assert [(each["label"], each["probabilities"]) for each in predictions] == [(None, {})] * 400
    queries = project.read("queries")
    assert 10 <= len(queries) <= 10 + 40
    assert {query["review"] for query in queries} == {each["id"] for each in predictions if each["queried"]}
    assert altext.json("status", *project.flags) == {
        "reviews": 400,
        "predictions": 400,
        "queries": len(queries),
        "labels": 0,
        "rejects": 0,
        "pending": len(queries),
        "expired": 0,
        "estimated_accuracy": None,
        "accuracy_low": None,
        "accuracy_high": None,
        "audits": 0,
        "drifts": 0,
        "stable": False,
        "votes": 0,
        "short_of_votes": 0,
        "agreement": None,
        "agreement_alpha": None,
        "annotators": [],
    }


def test_bad_records_are_rejected_once_and_the_stream_goes_on(altext, project):
    project.write("labels", *SEEDS, b"{", {"text": "Fine", "label": "unheard of"})
    project.write("queries", {"id": "half a query"})
    good = {"text": "A wonderful and superb film.", "id": "same", "meta": {"shop": [1, None]}}
    project.write("reviews", good, b"\xff\xfe", {"text": 5}, {"text": "x" * 100_001}, good, {"text": ""})
    altext.run(*UNTIL_IDLE, "--classes", "good,bad", *project.flags)

    first, again, blank = project.read("predictions")
    assert (first["id"], first["label"], first["meta"]) == ("same", "good", {"shop": [1, None]})
    assert (again["id"], again["queried"]) == ("same", False)
    assert (blank["id"], blank["queried"]) == ("0-5", False)
    assert abs(sum(first["probabilities"].values()) - 1) < 1e-4

    # The restarted learner finds the classes in the log.
    project.write("labels", {"text": "Dull", "label": "also unheard of"})
    altext.run(*UNTIL_IDLE, *project.flags)
    rejects = project.read("rejects")
    assert Counter(each["topic"].split(".")[-1] for each in rejects) == {
        "reviews": 3,
        "labels": 3,
        "queries": 1,
    }
    undecodable = next(each for each in rejects if each["record"] == r"\xff\xfe")
    assert (undecodable["partition"], undecodable["offset"]) == (0, 1)
    assert "Invalid JSON" in undecodable["reason"]
    assert "'also unheard of' is not one of the project's classes" in rejects[-1]["reason"]
    status = altext.json("status", *project.flags)
    assert (status["reviews"], status["predictions"], status["labels"], status["rejects"]) == (6, 3, 40, 7)


def test_a_killed_learner_is_replaced_without_loss_repeat_or_overspend(altext, project, tmp_path):
    # Each text comes twice, so a learner that forgot its queries would ask again.
    rows = labelled_reviews(600) * 2
    source = write_csv(tmp_path / "a.csv", rows)
    first = altext.start(*LEARN, *project.flags).says("ready")
    oracle = altext.start("oracle", *project.flags)
    slow = altext.start("produce", source, "--rate", 150, "--limit", 600, *project.flags)
    project.holds("labels", 30)
    first.kill()
    slow.ends()
    oracle.stop(signal.SIGTERM)
    altext.run("produce", source, *project.flags)
    altext.run(*UNTIL_IDLE, *project.flags)

    predictions = project.read("predictions")
    assert sorted(each["id"] for each in predictions) == sorted(
        each["id"] for each in project.read("reviews")
    )
    asked = [query["id"] for query in project.read("queries")]
    assert len(set(asked)) == len(asked) <= 10 + 0.1 * len(rows)
    # No oracle ran beside the second learner, so it knows only what it rebuilt from the log.
    truth = {each["id"]: each["label"] for each in project.read("truth")}
    assert sum(each["label"] == truth[each["id"]] for each in predictions[-400:]) > 360


def test_a_text_is_asked_about_again_once_its_query_has_expired(altext, sqlite_project):
    project = sqlite_project
    for round_ in range(2):
        project.write("reviews", *[{"text": "Nobody answers", "id": f"{round_}-{n}"} for n in range(2)])
        altext.run(*UNTIL_IDLE, "--expire-after", 0.5, *project.flags)
    assert [each["review"] for each in project.read("queries")] == ["0-0", "1-0"]
    assert breaches(read_log(project.options.bus, "test"), [], 10, 0.1) == []


def test_a_restart_brings_no_new_warm_up_credit(altext, sqlite_project):
    for seed in (1, 2):
        sqlite_project.write("reviews", *[{"text": text} for text, _ in labelled_reviews(50, seed)])
        altext.run(*UNTIL_IDLE, "--budget", 0, "--warm-up", 12, *sqlite_project.flags)
        assert len(sqlite_project.read("queries")) == 12 / 4


def test_on_sqlite_the_newest_learner_takes_over(altext, sqlite_project):
    older = altext.start(*LEARN, *sqlite_project.flags).says("ready")
    newer = altext.start(*LEARN, *sqlite_project.flags).says("ready")
    assert "A newer learner has taken over" in older.ends(2).stderr
    sqlite_project.write("reviews", {"text": "Fine"})
    sqlite_project.holds("predictions", 1)
    newer.stop(signal.SIGINT)
    assert len(sqlite_project.read("predictions")) == 1


def test_on_kafka_learners_join_and_leave_under_load(altext, kafka_project, tmp_path):
    project = kafka_project
    source = write_csv(tmp_path / "a.csv", labelled_reviews(20_000))
    project.write("labels", *SEEDS)
    first = altext.start(*LEARN, *project.flags).says("ready")
    producer = altext.start("produce", source, "--rate", 50, *project.flags)
    second = altext.start(*LEARN, *project.flags).says("ready")
    project.holds("predictions", len(project.read("reviews")) + 20)
    first.stop(signal.SIGTERM)
    second.says("on partitions 0, 1, 2, 3")
    producer.stop(signal.SIGTERM)
    reviews = project.read("reviews")
    project.holds("predictions", len(reviews))
    second.stop(signal.SIGTERM)

    predictions = project.read("predictions")
    assert sorted(each["id"] for each in predictions) == sorted(each["id"] for each in reviews)
    assert {each["label"] for each in predictions} == {"good", "bad"}
    assert len(project.read("queries")) <= 10 + 0.1 * len(reviews)


def test_another_kafka_client_can_write_reviews_and_labels_and_read_predictions(
    altext, kafka_project, program, admin
):
    def kcat(topic, *flags, values=()):
        server = kafka_project.options.bus.removeprefix("kafka://")
        command = [program("kcat"), "-b", server, "-t", kafka_project.bus.full_name(topic), *flags]
        lines = "".join(json.dumps(value) + "\n" for value in values)
        return subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout

    for number, codec in enumerate(CODECS):
        kcat("labels", "-P", "-z", codec, values=SEEDS[number :: len(CODECS)])
        # A batch is compressed only if that makes it smaller.
        review = {"id": codec, "text": "An awful, boring film. " * 20}
        kcat("reviews", "-P", "-p0", "-z", codec, values=[review])
    for topic in ("labels", "reviews"):
        assert stored_codecs(admin, kafka_project.bus.full_name(topic)) == set(CODECS)
    learner = altext.start(*LEARN, *kafka_project.flags).says("starts with 40 labels")
    eventually(lambda: learner.process.poll() or len(list(kafka_project.bus.records(Topic.PREDICTIONS))) == 5)
    learner.stop(signal.SIGTERM)
    predictions = [json.loads(line) for line in kcat("predictions", "-Ceq").splitlines()]
    assert {(each["id"], each["label"]) for each in predictions} == {(codec, "bad") for codec in CODECS}


def test_a_waiting_learner_publishes_what_it_held_back_and_outlasts_a_rejected_answer(altext, project):
    for number, (text, _) in enumerate(labelled_reviews(8)):
        project.write("reviews", {"text": text}, partition=number % 4)
    flags = ("--wait-for-labels", "--classes", "good,bad", "--budget", 0, "--warm-up", 1)
    learner = altext.start(*LEARN, *flags, *project.flags)
    # The first batch has five reviews from four partitions, and only one of those asks.
    (query,) = project.holds("queries", 1)
    assert len(project.holds("predictions", 5)) == 5

    project.write("labels", {"id": query["id"], "label": "unheard of"})
    project.holds("predictions", 8)
    learner.stop(signal.SIGTERM)
    status = altext.json("status", *project.flags)
    assert (status["predictions"], status["labels"], status["pending"], status["rejects"]) == (8, 0, 1, 1)


def test_a_replay_that_is_killed_or_stopped_loses_none_of_what_it_held_back(altext, project, tmp_path):
    altext.run("produce", write_csv(tmp_path / "a.csv", labelled_reviews(10_000)), *project.flags)
    altext.start("oracle", *project.flags)
    replay = (*LEARN, "--wait-for-labels", "--budget", 0.02, *project.flags)
    killed = altext.start(*replay)
    project.holds("queries", 15)
    killed.kill()
    last = altext.start(*replay)
    project.holds("predictions", 10_000)
    last.stop(signal.SIGTERM)

    predictions, queries = project.read("predictions"), project.read("queries")
    assert len({each["id"] for each in predictions}) == len(predictions) == 10_000
    assert {query["review"] for query in queries} == {each["id"] for each in predictions if each["queried"]}
    assert len(queries) <= 10 + 0.02 * 10_000


def test_the_metrics_count_what_the_log_holds(altext, sqlite_project, tmp_path):
    project, port = sqlite_project, free_port()
    altext.run("produce", write_csv(tmp_path / "a.csv", labelled_reviews(2000)), *project.flags)
    altext.start("oracle", *project.flags)
    altext.start(*LEARN, "--wait-for-labels", "--metrics-port", port, *project.flags).says("ready")

    def scrape(name, key):
        with urllib.request.urlopen(f"http://127.0.0.1:{port}") as response:
            families = text_string_to_metric_families(response.read().decode())
        (family,) = [family for family in families if family.name == name]
        return Counter({sample.labels[key]: sample.value for sample in family.samples})

    labels = Counter(each["label"] or "" for each in project.holds("predictions", 2000))
    reasons = Counter(query["reason"] for query in project.read("queries"))
    assert set(reasons) == {"warm-up", "strategy", "audit"}
    assert eventually(lambda: scrape("altext_queries", "reason") == reasons, 30)
    assert eventually(lambda: scrape("altext_predictions", "label") == labels, 30)
