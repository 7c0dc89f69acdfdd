"""The HTTP API, against the real command."""

import csv
import io
import json
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from altext import Model
from altext.text.identity import text_id
from tests.harness import eventually
from tests.reviews import WORDS, labelled_reviews
from tests.web.serving import answered, prepare, query

TEXTS = [text for text, _ in labelled_reviews(40)]


def ids(cards):
    return [card["id"] for card in cards]


def test_people_at_once_share_the_queue_and_every_answer_outlives_a_kill(project, serve, altext):
    prepare(project, TEXTS)
    server = serve("web", *project.flags)

    def work(name):
        done = []
        while cards := server.claim(name):
            done += ids(server.label(name, (cards[0]["id"], "good"))["saved"])
        return done

    with ThreadPoolExecutor(5) as people:
        answered = [key for done in people.map(work, "ABCDE") for key in done]
    server.running.kill()
    assert sorted(answered) == sorted(map(text_id, TEXTS)) == sorted(ids(project.read("labels")))
    status = altext.json("status", *project.flags)
    assert (status["reviews"], status["labels"], status["votes"], status["pending"]) == (40, 40, 40, 0)


def test_a_card_is_held_renewed_given_back_or_abandoned(sqlite_project, serve):
    prepare(sqlite_project, ["first"])
    sqlite_project.write("queries", query("urgent", priority=0.9))
    server, urgent, first = serve("web", *sqlite_project.flags), text_id("urgent"), text_id("first")
    assert ids(server.claim("Ann", 5, holder="tab")) == [urgent, first]
    assert server.claim("Bob") == server.claim("Ann", holder="other tab") == []
    assert ids(server.read("queries")["queries"]) == [urgent, first]

    assert ids(
        server.call("queries/claim", annotator="Ann", count=0, holder="tab", keep=[urgent])["kept"]
    ) == [urgent]
    assert ids(server.claim("Bob", 5, seconds=1)) == [first]
    assert ids(eventually(lambda: server.claim("Cy", 5))) == [first]

    # An undone card goes back to whoever undid it.
    server.label("Ann", (urgent, "bad"))
    server.call("labels", labels=[{"id": urgent, "annotator": "Ann", "retract": True}], holder="tab")
    assert server.claim("Bob") == []
    assert ids(server.claim("Ann", holder="tab")) == [urgent]


def test_a_card_that_needs_two_votes_goes_to_two_people(sqlite_project, serve):
    prepare(sqlite_project, ["disputed"], votes=2)
    server, key = serve("web", *sqlite_project.flags), text_id("disputed")
    assert [ids(server.claim(name)) for name in ("Ann", "Ann", "Bob", "Cy")] == [[key], [], [key], []]
    server.label("Ann", (key, "good"))
    assert server.claim("Ann") == server.claim("Cy") == []
    assert server.label("Bob", (key, "bad"))["saved"][0]["votes"] == {"Ann": "good", "Bob": "bad"}
    team = server.read("dashboard")["team"]
    assert (team["compared"], team["agreement"], len(team["annotators"])) == (1, 0, 2)


def test_the_guess_is_given_only_when_asked_for_and_never_on_an_audit(sqlite_project, serve):
    prepare(sqlite_project, ["chosen"])
    sqlite_project.write("queries", query("drawn", reason="audit"))
    server = serve("web", *sqlite_project.flags)
    assert [card["guess"] for card in server.read("queries")["queries"]] == [None, None]
    for cards in server.read("queries", guess=True)["queries"], server.claim("Ann", 2, guess=True):
        assert [card["guess"] for card in cards] == [{"label": "good", "probability": 0.7}, None]


def test_a_label_that_the_bus_did_not_take_is_refused_and_can_be_sent_again(sqlite_project, serve, tmp_path):
    prepare(sqlite_project, ["one"])
    server = serve("web", *sqlite_project.flags)
    body = {"labels": [{"id": text_id("one"), "label": "good"}]}
    with closing(sqlite3.connect(tmp_path / "bus/log.sqlite")) as rival:
        rival.execute("BEGIN IMMEDIATE")
        refused = server.post("labels", json=body)
        assert refused.status_code == 503
        assert "locked" in refused.json()["detail"]
        assert "locked" in server.read("project")["trouble"]
    assert sqlite_project.read("labels") == []
    eventually(lambda: server.post("labels", json=body).status_code == 200)
    assert len(sqlite_project.read("labels")) == 1


def test_hits_are_labelled_listed_and_corrected(sqlite_project, serve):
    prepare(sqlite_project)
    sqlite_project.write("reviews", *({"text": f"Refund number {n}"} for n in range(30)), {"text": "Thanks"})
    server = serve("web", *sqlite_project.flags)
    first = eventually(lambda: (page := server.read("search", q="refunds"))["items"] and page)
    hits = first["items"] + server.read("search", q="refunds", before=first["next"])["items"]
    assert [hit["text"] for hit in hits] == [f"Refund number {n}" for n in reversed(range(30))]

    server.label("Ann", *((key, "bad") for key in ids(hits[:28])))
    assert sqlite_project.read("labels")[0] == {
        "text": "Refund number 29",
        "annotator": "Ann",
        "label": "bad",
    }
    assert ids(server.read("search", q="refund", unlabelled=True, limit=5)["items"]) == ids(hits[28:])
    server.label("Ann", (hits[3]["id"], "good"))
    server.call("labels", labels=[{"id": hits[29]["id"], "annotator": "Bob", "skip": True}])
    newest = server.read("labels", annotator="Ann")
    assert [item["label"] for item in newest["items"][:2]] == ["good", "bad"]
    assert len(newest["items"] + server.read("labels", annotator="Ann", before=newest["next"])["items"]) == 28
    assert len(server.read("labels", limit=100)["items"]) == 29
    assert ids(server.read("labels", label="good")["items"]) == [hits[3]["id"]]
    assert ids(server.read("labels", annotator="Bob", skipped=True)["items"]) == [hits[29]["id"]]


def test_the_dashboard_agrees_with_status_and_marks_a_drift(sqlite_project, serve, altext):
    sure = {"reason": "audit", "probabilities": {"good": 0.95, "bad": 0.05}}
    prepare(sqlite_project)
    rows = labelled_reviews(260)
    flipped = {"good": "bad", "bad": "good"}
    sqlite_project.write(
        "queries",
        *(query(text, **sure, label=label, drifts=int(n >= 230)) for n, (text, label) in enumerate(rows)),
    )
    answers = [flipped[label] if 200 <= n < 230 else label for n, (_, label) in enumerate(rows)]
    sqlite_project.write(
        "labels", *({"id": text_id(t), "label": a} for (t, _), a in zip(rows, answers, strict=True))
    )
    figures = serve("web", *sqlite_project.flags).read("dashboard")
    status = altext.json("status", *sqlite_project.flags)
    assert figures["drifts"] == [200]
    assert (
        figures["accuracy"]["accuracy"]
        == figures["curve"][-1]["accuracy"]
        == status["estimated_accuracy"]
        == 0.5
    )
    assert figures["accuracy"]["low"] == status["accuracy_low"]
    assert {point["accuracy"] for point in figures["curve"] if point["era"] == 0} == {1}
    assert [each["labels"] for each in figures["classes"]] == [answers.count("good"), answers.count("bad")]


def test_reviews_go_in_and_predictions_findings_and_exports_come_out(sqlite_project, serve, altext, tmp_path):
    flags, rows = sqlite_project.flags, labelled_reviews(300)
    server = serve("web", *flags)
    assert answered(lambda: server.post("classify", json={"texts": ["a"]})).status_code == 409
    assert "no model yet" in server.get("exports/model").json()["detail"]
    wrong = "A superb and wonderful and brilliant hotel."
    seeds = [{"text": text, "label": label} for text, label in [*rows[:100], (wrong, "bad")]]
    server.call("labels", labels=seeds)
    altext.start("learn", *flags, "--close-read", 0, "--budget", 0.05, "--warm-up", 4).says("is ready")

    reviews = [{"text": text} for text, _ in rows] + [{"text": "Awful, dreadful.", "id": 7, "meta": {"a": 1}}]
    sent = server.call("reviews", reviews=reviews)["ids"]
    (last,) = eventually(lambda: server.read("predictions", id="7", wait=20)["predictions"])
    assert (last["label"], last["meta"]) == ("bad", {"a": 1})
    seen, after = [], ""
    while len(seen) < len(sent):
        page = server.read("predictions", after=after, limit=70, wait=20)
        seen, after = seen + ids(page["predictions"]), page["next"]
    assert sorted(seen) == sorted(sent)
    assert server.read("predictions", after=after)["predictions"] == []

    verdicts = server.call("classify", texts=["Simply delightful", "Horrible"])["predictions"]
    assert [each["label"] for each in verdicts] == ["good", "bad"]
    doubted = eventually(lambda: server.read("labels/doubted")["items"])[0]
    assert (doubted["text"], doubted["guess"]["label"]) == (wrong, "good")
    server.label("Ann", (doubted["id"], "bad"))
    assert doubted["id"] not in ids(server.read("labels/doubted")["items"])

    def settled():
        found = server.read("dashboard")
        is_whole = found["budget"] and found["budget"]["allowed"] >= 18
        return is_whole and found["outlook"]["verdict"] == "settled" and found

    figures = eventually(settled)
    assert figures["budget"]["spent"] <= figures["budget"]["allowed"] <= 4 + 0.05 * len(sent)
    for each in figures["classes"]:
        assert set(each["words"][:6]) == set(WORDS[each["name"]])
        assert 0.3 < each["predicted"] < 0.7
    assert eventually(lambda: sum(server.read("dashboard")["throughput"]["predictions"]) == 6 * len(sent))

    exported = server.get("exports/predictions")
    assert 'filename="test-predictions.csv"' in exported.headers["content-disposition"]
    labels = {row["text"]: row["label"] for row in csv.DictReader(io.StringIO(exported.text))}
    assert sum(labels[text] == label for text, label in rows) > 290
    assert len([json.loads(line) for line in server.get("exports/labels?format=jsonl").iter_lines()]) == 101
    (tmp_path / "model").write_bytes(server.get("exports/model").content)
    assert Model.load(tmp_path / "model").predict(["Charming"])[0].label == "good"


def test_a_running_learner_follows_added_renamed_and_merged_classes(project, serve, altext):
    learn = (
        "learn",
        *project.flags,
        "--close-read",
        0,
        "--classes",
        "good,bad",
        "--budget",
        0,
        "--warm-up",
        0,
    )
    learner = altext.start(*learn).says("is ready")
    server = serve("web", *project.flags)
    server.call("labels", labels=[{"text": text, "label": label} for text, label in labelled_reviews(20)])

    server.call("reviews", reviews=[{"text": text} for text, _ in labelled_reviews(40, seed=1)])

    def predicted(text):
        sent = server.call("reviews", reviews=[{"text": text}])["ids"]
        found = eventually(lambda: server.read("predictions", id=sent, wait=20)["predictions"])
        time.sleep(0.2)
        return found[0]["label"], set(found[0]["probabilities"])

    server.call("classes", action="add", name="refund")
    server.call(
        "labels", labels=[{"text": f"Send my money back, order {n}", "label": "refund"} for n in range(10)]
    )
    eventually(lambda: predicted("I want my money back") == ("refund", {"good", "bad", "refund"}))
    server.call("classes", action="rename", name="good", to="praise")
    assert server.call("classes", action="merge", name="refund", to="bad")["classes"] == ["praise", "bad"]
    eventually(lambda: predicted("Superb and charming") == ("praise", {"praise", "bad"}))
    # A script that still uses the old name loses nothing.
    assert (
        server.call("labels", labels=[{"text": "Lovely", "label": "good"}])["saved"][0]["label"] == "praise"
    )

    learner.stop(signal.SIGTERM)
    altext.run(*learn, "--exit-when-idle", 0.1)
    restored = server.call("classes", action="restore", name="refund")
    assert (restored["classes"], restored["labels"]) == (["praise", "bad", "refund"], 31)
    assert len(server.read("labels", label="refund")["items"]) == 10
    assert project.read("rejects") == []


def test_a_newer_web_process_replaces_the_older(sqlite_project, serve):
    older, newer = serve("web", *sqlite_project.flags), serve("web", *sqlite_project.flags)
    assert "newer web process" in older.running.ends(2).stderr
    newer.call("labels", labels=[{"text": "Fine", "label": "good"}])
    newer.running.stop(signal.SIGINT)
