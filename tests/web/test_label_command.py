"""`altext label`, with a script in the place of the person."""

import csv
import signal
from statistics import mean

from altext.sources import read_source
from tests.harness import Project, eventually, write_csv
from tests.reviews import labelled_reviews

QUICK = ("--close-read", 0)


def confidence(predictions):
    return mean(max(each["probabilities"].values()) for each in predictions)


def test_the_queue_lasts_to_the_last_row_through_a_kill(serve, altext, tmp_path):
    rows = labelled_reviews(60)
    truth = dict(rows)
    write_csv(tmp_path / "My reviews.csv", [[text] for text, _ in rows + rows[:5]], header=["text"])
    command = ("label", "My reviews.csv", "--classes", "good,bad", *QUICK)
    server, seen = serve(*command), []
    eventually(lambda: server.read("project")["texts"] == 60)
    for number in range(60):
        if number == 20:
            server.call("classes", action="rename", name="good", to="fine")
            server.claim("Ann", 3)
            server.running.kill()
            server = serve(*command)
            assert server.read("project")["classes"] == ["fine", "bad"]
        (card,) = server.claim("Ann")
        seen.append(card["text"])
        server.label("Ann", (card["id"], truth[card["text"]]))
    assert server.claim("Ann") == []
    assert sorted(seen) == sorted(truth)
    eventually(lambda: altext.json("status", "--project", "My-reviews")["predictions"] == 65)
    assert "altext export predictions" in server.running.stop(signal.SIGINT).stderr


def test_it_asks_what_the_newest_labels_leave_in_doubt_and_predicts_every_row(serve, altext, tmp_path):
    truth = {row.text: row.label for row in read_source("rotten-tomatoes", limit=800)}
    write_csv(tmp_path / "reviews.csv", truth.items())
    (tmp_path / "rules.txt").write_text("Mixed feelings are negative.\n")
    write_csv(tmp_path / "seeds.csv", list(truth.items())[:100])
    opened = tmp_path / "opened"
    server = serve(
        *("label", "reviews.csv", "--out", "out.csv", "--guidelines", "rules.txt"),
        *("--seed-labels", "seeds.csv"),
        env={"BROWSER": f"sh -c 'echo $0 > {opened}' %s"},
    )
    assert eventually(lambda: opened.exists() and opened.read_text().strip()) == server.link
    project = server.read("project")
    assert (project["classes"], project["guidelines"]) == (
        ["negative", "positive"],
        "Mixed feelings are negative.",
    )
    eventually(lambda: (now := server.read("project"))["texts"] == len(truth) and now["labels"])
    assert server.read("project")["labels"] == 100, "the file's own labels were not paid for"

    log = altext.enter_context(Project(str(tmp_path / ".altext"), "reviews"))

    def label_until(enough):
        for _ in range(200):
            # A person takes a moment over each card, in which the model catches up.
            server.call("classify", texts=[])
            (card,) = server.claim("Ann")
            server.label("Ann", (card["id"], truth[card["text"]]))
            if enough(asked := [each for each in log.read("queries") if each["label"]]):
                return asked
        raise AssertionError("the queue did not follow the labels")

    asked = label_until(lambda asked: len(asked) >= 20)
    typical = server.call("classify", texts=list(truth)[-100:])["predictions"]
    assert confidence(each for each in asked if each["reason"] == "pool") < confidence(typical) - 0.08
    assert server.read("dashboard")["accuracy"]["audits"] >= 1
    server.call("labels", labels=[{"text": "Buy cheap watches", "label": "spam"}])
    label_until(lambda asked: "spam" in asked[-1]["probabilities"])

    server.running.stop(signal.SIGINT)
    with (tmp_path / "out.csv").open() as file:
        written = list(csv.DictReader(file))
    assert [row["text"] for row in written] == list(truth)
    assert (
        mean(row["label"] == row["original_label"] for row in written if row["label_source"] == "model")
        > 0.76
    )


def test_two_files_of_one_name_never_share_a_project(serve, altext, tmp_path):
    projects = []
    for seed in (1, 2):
        write_csv(tmp_path / "reviews.csv", labelled_reviews(5, seed))
        server = serve("label", "reviews.csv", *QUICK)
        projects.append(eventually(lambda: (now := server.read("project"))["texts"] and now)["project"])  # noqa: B023
        server.running.stop(signal.SIGTERM)
    assert projects[0] == "reviews" != projects[1]
    assert "has changed" in server.running.stderr
    for name in projects:
        with Project(str(tmp_path / ".altext"), name) as project:
            assert len(project.read("reviews")) == 5
    assert "is an input" in altext.refusal("label", "reviews.csv", "--out", "reviews.csv")
    assert "must name a format" in altext.refusal("label", "reviews.csv", "--out", "out.doc")
