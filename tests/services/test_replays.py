"""`run`, `demo` and `simulate`, through the installed command."""

import csv
import json
import random
import signal

import pytest

from tests.harness import Commands, write_csv
from tests.reviews import labelled_reviews

SKIM = ("--close-read", 0)
ALL_OF_IMDB = ("imdb", "--budget", 0.02, *SKIM)
REPORT = {
    "reviews",
    "labels",
    "accuracy",
    "final_accuracy",
    "macro_f1",
    "close_read",
    "reviews_per_cpu_second",
}


@pytest.fixture(scope="module")
def simulated_imdb(tmp_path_factory):
    with Commands(tmp_path_factory.mktemp("simulate")) as altext:
        return altext.json("simulate", *ALL_OF_IMDB)


def test_imdb_at_full_speed_learns_as_well_as_the_simulation(altext, project, simulated_imdb):
    report = altext.json("run", *ALL_OF_IMDB, *project.flags)
    assert set(report) == set(simulated_imdb) == REPORT

    predictions = project.read("predictions")
    truth = {each["id"]: each["label"] for each in project.read("truth")}
    assert len({each["id"] for each in predictions}) == len(predictions) == report["reviews"] == 25_000
    assert report["labels"] == len(project.read("labels")) == len(project.read("queries")) <= 510
    accuracy = sum(each["label"] == truth[each["id"]] for each in predictions) / 25_000
    assert report["accuracy"] == pytest.approx(accuracy, abs=1e-4)
    # Partitions change the order, and two orders differ by half a point or so through chance alone.
    assert accuracy >= max(0.84, simulated_imdb["accuracy"] - 0.02)


def test_labels_unrelated_to_the_text_score_at_chance(altext, tmp_path):
    rng = random.Random(0)
    rows = [(text, rng.choice("ab")) for text, _ in labelled_reviews(1500)]
    # Every label is bought, so scoring a prediction made after its label would show at once.
    report = altext.json("run", write_csv(tmp_path / "a.csv", rows), "--budget", 1, *SKIM)
    assert report["labels"] > 1000
    assert 0.44 < report["accuracy"] < 0.56


def test_an_interrupted_run_goes_on_where_it_stopped(altext, sqlite_project, tmp_path):
    run = ("run", write_csv(tmp_path / "a.csv", labelled_reviews(1000)), *SKIM, *sqlite_project.flags)
    slow = altext.start(*run, "--rate", 20)
    sqlite_project.holds("predictions", 10)
    assert not slow.stop(signal.SIGINT, status=130).stdout
    resumed = altext.run(*run, "--json")
    assert "For a fresh start, pass a new --project" in resumed.stderr
    report = json.loads(resumed.stdout)
    assert report["reviews"] == len(sqlite_project.read("predictions")) == 1000
    assert report["final_accuracy"] > 0.95


def test_the_demo_learns_and_touches_no_project(altext, tmp_path):
    (tmp_path / "temporary").mkdir()
    env = {"ALTEXT_BUS": "mine", "ALTEXT_CLASSES": "spam,ham", "TMPDIR": str(tmp_path / "temporary")}
    demo = altext.run("demo", "--limit", 600, env=env | {"TTY_COMPATIBLE": "1"})
    figures = dict(line.rsplit(maxsplit=1) for line in demo.stdout.splitlines())
    assert float(figures["accuracy"]) > 0.75
    assert int(figures["labels"]) <= 70
    assert "600 of 600" in demo.stderr
    assert figures["accuracy"] in demo.stderr
    assert f"{figures['labels']} (" in demo.stderr
    assert [path.name for path in tmp_path.rglob("*") if not path.name.startswith("process-")] == [
        "temporary"
    ]


def test_simulate_repeats_under_a_seed_and_writes_its_predictions(altext, tmp_path):
    rows = labelled_reviews(300)
    simulate = (
        "simulate",
        write_csv(tmp_path / "a.csv", rows),
        *SKIM,
        "--label-delay",
        5,
        "--label-noise",
        0.1,
    )
    report = altext.json(*simulate, "--predictions", "1.csv")
    altext.run(*simulate, "--predictions", "2.csv")
    written = (tmp_path / "1.csv").read_text()
    assert written == (tmp_path / "2.csv").read_text()

    header, *lines = csv.reader(written.splitlines())
    assert header == ["id", "label", "queried"]
    assert [line[0].split(":")[1] for line in lines] == [str(number) for number in range(1, 301)]
    assert report["labels"] <= [line[2] for line in lines].count("true") <= 40
    right = sum(line[1] == label for line, (_, label) in zip(lines, rows, strict=True))
    assert report["accuracy"] == pytest.approx(right / 300, abs=1e-4)


def test_mistakes_about_the_source_are_caught_before_any_work(altext, tmp_path):
    source = write_csv(tmp_path / "a.csv", labelled_reviews(20))
    before = source.read_bytes()
    assert "cannot be" in altext.refusal("simulate", source, "--predictions", source)
    assert source.read_bytes() == before
    assert "--classes lacks, such as 'bad'" in altext.refusal("run", source, "--classes", "good,neutral")
    unlabelled = write_csv(tmp_path / "b.csv", [row[:1] for row in labelled_reviews(20)], ("text",))
    assert "--label-column" in altext.refusal("run", unlabelled)
    assert not (tmp_path / ".altext").exists()


def test_a_run_that_does_not_fit_its_project_is_refused(altext, sqlite_project, tmp_path):
    rows = [(text, label, label) for text, label in labelled_reviews(20)]
    run = (
        "run",
        write_csv(tmp_path / "a.csv", rows, ("text", "label", "mood")),
        *SKIM,
        *sqlite_project.flags,
    )
    altext.run(*run, "--classes", "good,bad", "--limit", 10)
    assert "labels from 'label'" in altext.refusal(*run, "--label-column", "mood")
    other = write_csv(tmp_path / "b.csv", [("Buy now", "spam")])
    message = altext.refusal("run", other, *sqlite_project.flags)
    assert "the class list of the project 'test' lacks, such as 'spam'" in message
    assert len(sqlite_project.read("reviews")) == 10
