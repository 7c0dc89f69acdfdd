import signal
import time
import urllib.request

from altext_services.bus.contract import Topic
from local_kafka.broker import free_port
from tests.harness import eventually, write_csv
from tests.reviews import labelled_reviews


def query(number):
    return {"id": f"q{number}", "review": f"r{number}", "text": "a", "reason": "strategy"} | {
        "label": None,
        "probabilities": {},
    }


def test_reviews_carry_no_label_and_truth_does(altext, sqlite_project, tmp_path):
    rows = [("u1", "Fine", "secret"), ("u2", "", "secret"), ("u3", "Dull", "")]
    source = write_csv(tmp_path / "a.csv", rows, ("id", "text", "label"))
    assert "Skipped 1 row" in altext.run("produce", source, *sqlite_project.flags).stderr

    fine, dull = sqlite_project.read("reviews")
    digest = fine["id"].removesuffix(":1")
    assert fine == {"text": "Fine", "id": f"{digest}:1", "meta": {"id": "u1"}}
    assert dull == {"text": "Dull", "id": f"{digest}:3", "meta": {"id": "u3"}}
    assert sqlite_project.read("truth") == [{"id": fine["id"], "label": "secret"}]


def test_a_stopped_or_killed_producer_goes_on_and_sends_each_row_once(altext, project, tmp_path):
    rows = labelled_reviews(3000)
    produce = ("produce", write_csv(tmp_path / "a.csv", rows), "--shuffle", *project.flags)
    slow = altext.start(*produce, "--rate", 20)
    project.holds("reviews", 1)
    slow.stop(signal.SIGTERM)
    sent = len(project.read("reviews"))
    slow = altext.start(*produce, "--rate", 20)
    assert len(project.holds("reviews", sent + 3)) < len(rows)
    slow.kill()

    for _ in range(2):
        altext.run(*produce)
        assert sorted(review["text"] for review in project.read("reviews")) == sorted(
            text for text, _ in rows
        )
    assert len(project.read("truth")) == len(rows)
    assert "use --shuffle --seed 0" in altext.refusal(*produce, "--seed", 1)


def test_a_broken_file_sends_nothing(altext, sqlite_project, tmp_path):
    source = write_csv(tmp_path / "a.csv", [*labelled_reviews(3000), ("one", "too", "many")])
    assert "line 3002" in altext.refusal("produce", source, *sqlite_project.flags)
    assert sqlite_project.read("reviews") == []


def test_the_oracle_answers_each_query_once_and_skips_those_without_truth(altext, project):
    project.write("truth", {"id": "r1", "label": "good"}, b"junk", {"id": "r3", "label": "bad"})
    project.write("queries", query(1), b"junk", query(2))
    altext.run("oracle", "--exit-when-idle", 1, *project.flags)
    project.write("queries", query(3))
    altext.run("oracle", "--exit-when-idle", 1, *project.flags)
    assert project.read("labels") == [
        {"id": "q1", "annotator": "oracle", "label": "good"},
        {"id": "q2", "annotator": "oracle", "skip": True},
        {"id": "q3", "annotator": "oracle", "label": "bad"},
    ]


def test_the_oracle_can_be_slow_and_wrong(altext, sqlite_project):
    project = sqlite_project
    project.write("truth", *[{"id": f"r{n}", "label": "ab"[n % 2]} for n in range(400)])
    oracle = altext.start("oracle", "--delay", 1, "--label-noise", 0.25, *project.flags).says("ready")
    asked = time.time()
    project.write("queries", *map(query, range(400)))
    answers = project.holds("labels", 400)
    oracle.stop(signal.SIGINT)
    assert min(record.time for record in project.bus.records(Topic.LABELS)) >= asked + 1
    assert 70 < sum(answer["label"] != "ab"[n % 2] for n, answer in enumerate(answers)) < 130


def test_the_oracle_scores_predictions_and_a_missing_one_counts_as_wrong(altext, sqlite_project):
    sqlite_project.write("truth", *[{"id": str(n), "label": "good"} for n in range(2000)])
    guesses = [None] * 500 + ["bad"] * 750 + ["good"] * 750 + ["without truth"] * 99
    rest = {"probabilities": {}, "queried": False, "meta": None}
    sqlite_project.write("predictions", *[{"id": str(n), "label": g} | rest for n, g in enumerate(guesses)])
    port = free_port()
    altext.start("oracle", "--metrics-port", port, *sqlite_project.flags).says("ready")
    for line in (b"\naltext_accuracy_ratio 0.375\n", b"\naltext_recent_accuracy_ratio 0.75\n"):
        assert eventually(lambda: line in urllib.request.urlopen(f"http://127.0.0.1:{port}").read(), 30)  # noqa: B023
