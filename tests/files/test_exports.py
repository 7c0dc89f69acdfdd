"""`export` and `predict`, through the installed command, on one project that was read from a shop's file."""

import csv
import json
import shutil

import openpyxl
import pyarrow.parquet
import pytest

from altext import Model
from tests.harness import Commands, Project, write_csv
from tests.reviews import labelled_reviews

HEADER = ("Review ID", "Posted", "Review", "Stars", "Shop")
REVIEWS = [
    (
        f"R{n}",
        "2024-03-01",
        "=" * (n % 3 == 0) + text,
        3 if n % 10 == 9 else {"good": 5, "bad": 1}[label],
        "Café",
    )
    for n, (text, label) in enumerate(labelled_reviews(200))
]
CLASS_OF = {row[2]: {1: "negative", 3: None, 5: "positive"}[row[3]] for row in REVIEWS}


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Commands(tmp_path_factory.mktemp("shop")) as altext:
        write_csv(altext.folder / "shop.csv", REVIEWS, HEADER)
        flags = ("--label-map", "stars", "--shuffle", "--close-read", 0.25, "--budget", 0.2)
        altext.report = altext.json("run", "shop.csv", *flags)
        yield altext


@pytest.fixture(scope="module")
def log(shop):
    with Project(str(shop.folder / ".altext"), "altext") as project:
        yield project


@pytest.fixture(scope="module")
def labels(shop):
    shop.run("export", "labels", "labels.jsonl")
    return read_json_lines(shop.folder / "labels.jsonl")


@pytest.fixture(scope="module")
def predictions(shop):
    shop.run("export", "predictions", "predictions.jsonl")
    return read_json_lines(shop.folder / "predictions.jsonl")


def test_the_learner_is_sent_every_column_but_the_label(log):
    sent = {review["meta"]["id"]: review for review in log.read("reviews")}
    for key, posted, text, _, name in REVIEWS:
        meta = {"id": key, "Review ID": key, "Posted": posted, "Shop": name}
        assert sent[key] == {"id": sent[key]["id"], "text": text, "time": posted, "meta": meta}


def test_labels_are_those_paid_for_with_the_users_own_cells(shop, labels):
    assert len(labels) == shop.report["labels"] > 20
    own = {row[0]: row for row in REVIEWS}
    for row in labels:
        key, posted, text, stars, name = own[row["id"]]
        ours = {"id": key, "text": text, "label": CLASS_OF[text], "label_source": "person"}
        assert row == ours | {"Stars": str(stars), "Review ID": key, "Posted": posted, "Shop": name}


def test_every_format_holds_the_same_table(shop, labels):
    for ending in ("csv", "xlsx", "parquet"):
        shop.run("export", "labels", f"labels.{ending}")
    assert pyarrow.parquet.read_table(shop.folder / "labels.parquet").to_pylist() == labels
    header, *rows = openpyxl.load_workbook(shop.folder / "labels.xlsx", data_only=True).active.values
    assert [dict(zip(header, row, strict=True)) for row in rows] == labels
    with (shop.folder / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        guarded = [row | {"text": row["text"].replace("=", "'=")} for row in labels]
        assert list(csv.DictReader(file)) == guarded != labels


def test_predictions_are_in_the_files_order_and_a_persons_label_wins(labels, predictions):
    assert [(row["id"], row["text"]) for row in predictions] == [(row[0], row[2]) for row in REVIEWS]
    by_person = [row for row in predictions if row["label_source"] == "person"]
    assert by_person == [row | {"confidence": None} for row in labels]
    scored = [row["label"] == CLASS_OF[row["text"]] for row in predictions if CLASS_OF[row["text"]]]
    assert sum(scored) > 0.9 * len(scored)


def test_as_streamed_gives_the_predictions_made_on_arrival(shop, log, predictions):
    shop.run("export", "predictions", "streamed.jsonl", "--as-streamed")
    streamed = read_json_lines(shop.folder / "streamed.jsonl")
    made = {each["meta"]["id"]: (each["label"], each["queried"]) for each in log.read("predictions")}
    assert [(row["label"], row["queried"]) for row in streamed] == [made[row[0]] for row in REVIEWS]
    # The first reviews came before any label did.
    assert None in {row["label"] for row in streamed} - {row["label"] for row in predictions}


def test_predict_needs_no_bus_and_agrees_exactly_with_the_saved_model(shop, predictions, altext, tmp_path):
    shop.run("export", "model", model := tmp_path / "model.altext")
    altext.run("predict", model, shop.folder / "shop.csv", "--out", "out.jsonl")
    assert not (tmp_path / ".altext").exists()
    predicted = read_json_lines(tmp_path / "out.jsonl")
    pairs = [pair for pair in zip(predicted, predictions, strict=True) if pair[1]["label_source"] == "model"]
    assert len(pairs) > 100
    assert [ours for ours, _ in pairs] == [theirs for _, theirs in pairs]
    in_python = Model.load(model).predict(CLASS_OF)
    assert [(row["label"], row["confidence"]) for row in predicted] == [
        (made.label, round(made.confidence, 6)) for made in in_python
    ]
    assert "which is an input" in altext.refusal("predict", model, "out.jsonl", "--out", "out.jsonl")


def test_exported_labels_seed_another_project_once_and_come_out_unchanged(shop, labels, altext, tmp_path):
    shop.run("export", "labels", seeds := tmp_path / "seeds.csv")
    for _ in range(2):
        altext.run("produce", shop.folder / "shop.csv", "--label-map", "stars", "--seed-labels", seeds)
    altext.run("export", "labels", "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == seeds.read_bytes()
    with Project(str(tmp_path / ".altext"), "altext") as project:
        assert len(project.read("labels")) == len(labels)
        # A text whose label the learner was given would flatter the accuracy.
        scored = sum(bool(truth["label"]) for truth in project.read("truth"))
        assert scored == sum(map(bool, CLASS_OF.values())) - len(labels)
    assert "which is an input" in altext.refusal("export", "labels", seeds)


def test_an_export_never_overwrites_the_input(shop):
    before = (source := shop.folder / "shop.csv").read_bytes()
    (shop.folder / "link.csv").symlink_to(source)
    shutil.copy(source, shop.folder / "moved.csv")
    for name in ("shop.csv", "link.csv", "moved.csv"):
        assert "which is an input" in shop.refusal("export", "predictions", name)
    assert "which is an input" in shop.refusal(
        "export", "model", next((shop.folder / ".altext").glob("log.*"))
    )
    assert source.read_bytes() == before


def test_records_from_other_programs_are_exported_from_either_bus(altext, project, tmp_path):
    project.write("reviews", {"text": "Fine", "id": "a", "meta": {"shop": 7}}, b"junk", {"text": "Dull"})
    project.write("labels", {"text": "Fine", "label": "good"}, {"text": "Elsewhere", "label": "good"})
    reject = {"topic": "reviews", "partition": 0, "offset": 1, "reason": "too long"}
    project.write("rejects", reject | {"record": '{"meta": {"id": 4, "shop": 7}, "text": "Cut sh'})
    for what in ("labels", "rejects"):
        altext.run("export", what, f"{what}.jsonl", *project.flags)
    labels, (rejected,) = (read_json_lines(tmp_path / f"{what}.jsonl") for what in ("labels", "rejects"))
    assert [(row["id"], row["text"], row["shop"]) for row in labels] == [
        ("a", "Fine", 7),
        (None, "Elsewhere", None),
    ]
    assert rejected.items() >= (reject | {"id": 4, "text": "Cut sh", "shop": 7}).items()


def test_a_project_with_no_model_says_so_and_keeps_the_earlier_file(altext, sqlite_project, tmp_path):
    sqlite_project.write("reviews", {"text": "Fine"})
    (earlier := tmp_path / "out.csv").write_text("earlier")
    assert "has no model yet" in altext.refusal("export", "predictions", earlier, *sqlite_project.flags)
    assert earlier.read_text() == "earlier"
    assert not list(tmp_path.glob("*.partial"))
