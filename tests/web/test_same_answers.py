"""On one log, at default settings, every interface gives the same labels and confidences."""

import csv
import io
import signal

import pytest
from playwright.sync_api import expect

from altext import Model, read_source
from altext.settings import DEFAULT_MODEL
from altext.text.model import load_text_model
from tests.harness import eventually, write_csv

ROWS = [(row.text, row.label) for row in read_source("rotten-tomatoes", limit=300)]


@pytest.fixture
def new_cache(tmp_path):
    """An environment whose cache holds the prepared text model, and no vector."""

    def make(name):
        prepared = load_text_model(DEFAULT_MODEL).folder
        (tmp_path / name).mkdir()
        (tmp_path / name / prepared.name).symlink_to(prepared)
        return {"ALTEXT_CACHE": str(tmp_path / name)}

    return make


def by_model(table):
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["label_source"] == "model"]
    return {row["text"]: (row["label"], float(row["confidence"])) for row in rows}


def agree(answers, expected):
    assert [answers[text][0] for text in expected] == [label for label, _ in expected.values()]
    confidences = [confidence for _, confidence in expected.values()]
    assert [answers[text][1] for text in expected] == pytest.approx(confidences, abs=1e-5)


def from_the_page(server):
    """The download, which the classify call must agree with, and how many labels both say they rest on."""
    download = server.get("exports/predictions")
    answers, classified = by_model(download.text), {}
    for texts in (list(answers)[start : start + 100] for start in range(0, len(answers), 100)):
        reply = server.call("classify", texts=texts)
        for text, each in zip(texts, reply["predictions"], strict=True):
            classified[text] = each["label"], each["probabilities"][each["label"]]
    agree(classified, answers)
    assert str(reply["labels"]) == download.headers["Altext-Model-Labels"]
    return answers, reply["labels"]


def check_the_commands(altext, folder, flags, env, expected, labels):
    said = [
        altext.run("export", "predictions", "exported.csv", *flags, env=env),
        altext.run("export", "model", "model.altext", *flags, env=env),
        altext.run("predict", "model.altext", "reviews.csv", "--out", "predicted.csv", env=env),
    ]
    assert all(f"rests on {labels} labels" in each.stderr for each in said)
    for name in ("exported.csv", "predicted.csv"):
        agree(by_model((folder / name).read_text()), expected)
    made = Model.load(folder / "model.altext").predict(expected)
    agree({each.text: (each.label, each.confidence) for each in made}, expected)


@pytest.mark.slow
def test_after_a_stream(altext, project, serve, visit, new_cache, tmp_path):
    write_csv(tmp_path / "reviews.csv", ROWS)
    altext.run("run", "reviews.csv", *project.flags)
    server = serve("web", *project.flags, env=new_cache("page"))
    answers, labels = from_the_page(server)
    assert len(answers) == len(ROWS) - labels > 250
    check_the_commands(altext, tmp_path, project.flags, new_cache("commands"), answers, labels)

    text, (label, confidence) = max(answers.items(), key=lambda each: each[1][1])
    page = visit(f"{server.url}#/dashboard")
    page.get_by_label("A text to classify").fill(text)
    page.get_by_role("button", name="Classify").click()
    panel = page.get_by_role("region", name="Try the model")
    expect(panel).to_contain_text(f"{label}{confidence:.0%}")
    expect(panel).to_contain_text(f"rests on {labels} labels")

    server.call("labels", labels=[{"text": text, "label": ({"negative", "positive"} - {label}).pop()}])
    assert from_the_page(server)[1] == labels + 1
    server.call("labels", labels=[{"text": text, "retract": True}])
    assert from_the_page(server) == (answers, labels)


@pytest.mark.slow
def test_after_labeling_a_file(altext, serve, new_cache, tmp_path):
    write_csv(tmp_path / "reviews.csv", sorted(ROWS, key=lambda row: row[1]))
    server, truth = serve("label", "reviews.csv", "--out", "out.csv"), dict(ROWS)
    eventually(lambda: server.read("project")["texts"] == len(ROWS))
    for _ in range(40):
        (card,) = server.claim("Ann")
        server.label("Ann", (card["id"], truth[card["text"]]))
    answers, labels = from_the_page(server)
    assert "rests on 40 labels" in server.running.stop(signal.SIGINT).stderr
    agree(by_model((tmp_path / "out.csv").read_text()), answers)
    check_the_commands(altext, tmp_path, ("--project", "reviews"), new_cache("commands"), answers, labels)
    right = [label == truth[text] for text, (label, _) in answers.items()]
    assert sum(right) > 0.72 * len(answers)
    assert sum(confidence for _, confidence in answers.values()) == pytest.approx(
        sum(right), abs=0.1 * len(right)
    )
