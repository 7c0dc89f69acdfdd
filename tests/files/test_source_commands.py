"""`inspect`, standard input, seed labels and plots, through the installed command."""

import json
import os
import signal
from types import SimpleNamespace

import pytest

from altext.simulation.plot import Course
from altext.sources import Row
from tests.harness import ALTEXT, write_csv
from tests.reviews import labelled_reviews


@pytest.fixture
def piped(altext, tmp_path):
    """Start a command, and give the pipe that is its standard input."""

    def start(*arguments):
        os.mkfifo(pipe := tmp_path / "pipe")
        running = altext.spawn("sh", "-c", 'exec "$@" < pipe', "sh", ALTEXT, *arguments)
        return running, altext.enter_context(pipe.open("w", buffering=1))

    return start


def test_inspect_shows_how_a_file_is_read_and_touches_nothing(altext, tmp_path):
    lines = ["March", "", "No;Day;Comment;Stars;Shop", "1;2024-03-01;Caf\xe9 \x1b[2J[b]fine;5;A"]
    lines += ["2;2024-03-02;;1;A", "3;2024-03-02;Dull and slow;1.0;B", "4;2024-03-03;So so;3;C"]
    (path := tmp_path / "a.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    assert "--encoding" in altext.refusal("inspect", path)
    inspect = ("inspect", path, "--encoding", "cp1252", "--label-map", "stars")
    expected = {"rows": 3, "skipped": 1, "skipped_by_reason": {"empty text": 1}, "unlabelled": 1}
    expected |= {"text_column": "Comment", "label_column": "Stars", "id_column": "No", "time_column": "Day"}
    expected |= {"classes": {"negative": 1, "positive": 1}, "other_columns": ["Shop"]}
    assert altext.json(*inspect).items() >= expected.items()
    shown = " ".join(altext.run(*inspect).stdout.split())
    for words in ("text column Comment", "negative 1 50.0%", "positive Café [2J[b]fine", "at line 5"):
        assert words in shown
    assert not (tmp_path / ".altext").exists()


def test_produce_follows_standard_input_and_outlasts_a_bad_row(piped, sqlite_project):
    producer, pipe = piped("produce", "-", *sqlite_project.flags)
    pipe.write("review,sentiment\nThe first,good\n")
    sqlite_project.holds("reviews", 1)
    pipe.write("Too,many,cells\nThe second,bad\n")
    assert [review.keys() for review in sqlite_project.holds("reviews", 2)] == [{"id", "text"}] * 2
    assert [truth["label"] for truth in sqlite_project.read("truth")] == ["good", "bad"]
    said = producer.stop(signal.SIGTERM).stderr
    assert "text from 'review', label from 'sentiment'" in said
    assert "Skipped 1 row(s) of standard input: wrong number of cells" in said


def test_run_predicts_standard_input_as_it_comes_and_reports_at_its_end(piped, sqlite_project):
    run, pipe = piped("run", "-", "--close-read", 0, "--json", *sqlite_project.flags)
    lines = [json.dumps({"text": text, "label": label}) + "\n" for text, label in labelled_reviews(300)]
    pipe.writelines(lines[:5])
    sqlite_project.holds("predictions", 5)
    pipe.writelines(lines[5:])
    pipe.close()
    report = json.loads(run.ends().stdout)
    assert report["reviews"] == 300
    assert report["final_accuracy"] > 0.85


def test_seed_labels_cost_no_budget_and_their_texts_are_not_scored(altext, tmp_path):
    seeds, rest = labelled_reviews(60), labelled_reviews(60, seed=1)
    write_csv(tmp_path / "seeds.csv", [(text, label.upper()) for text, label in seeds])
    # Were the seeds' texts scored, half of the predictions would count as wrong.
    swapped = [(text, {"good": "bad", "bad": "good"}[label]) for text, label in seeds]
    write_csv(tmp_path / "a.csv", swapped + rest)
    flags = ("--seed-labels", "seeds.csv", "--budget", 0, "--warm-up", 0, "--close-read", 0)
    report = altext.json("simulate", "a.csv", *flags, "--plot", "course.png")
    assert (report["reviews"], report["labels"]) == (120, 0)
    assert report["accuracy"] > 0.9
    assert (tmp_path / "course.png").read_bytes().startswith(b"\x89PNG")


def test_the_plot_shows_the_accuracy_and_each_label_where_it_was_asked_for():
    course, ask = Course(), SimpleNamespace(row=0, query=SimpleNamespace(reason="strategy"))
    course.add([Row("", "", "good")] * 100, SimpleNamespace(labels=[None] * 100, asks=[]))
    course.add([Row("", "", "good")] * 300, SimpleNamespace(labels=["good"] * 300, asks=[ask]))
    course.add([Row("", "", None)] * 100, SimpleNamespace(labels=["good"] * 100, asks=[]))
    above, below = course.figure("A title").axes
    assert [line.get_xydata()[-1].tolist() for line in above.lines] == [[400, 1], [400, 0.75]]
    (bar,) = (bar for bar in below.patches if bar.get_height())
    assert (bar.get_height(), bar.get_center()[0]) == (1, pytest.approx(105.5))
