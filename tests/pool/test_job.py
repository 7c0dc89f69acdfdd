"""The pool job on both buses: in this process where that shows as much, and as the installed command."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from altext.errors import AltextError
from altext.messages import MAX_TEXT_CHARACTERS
from altext.sources import read_source
from altext.text.encoder import TextEncoder
from altext.text.identity import text_id
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus, BusError
from altext_services.options import Settings
from altext_services.project.checkpoints import POOL
from altext_services.workers.pool import job
from altext_services.workers.pool.job import PoolJob
from tests.harness import PATIENCE, eventually, write_csv


@pytest.fixture(scope="module")
def rows():
    return [(row.text, row.label) for row in read_source("rotten-tomatoes", limit=900)]


@pytest.fixture
def run(model):
    def run(project, progress=lambda *_: None, **settings):
        settings, stop = Settings(**{"exit_when_idle": PATIENCE} | settings), threading.Event()
        with closing(open_bus(project.options, stop)) as bus:
            return PoolJob(bus, lambda name: TextEncoder(model), settings, stop, progress=progress).run()

    return run


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as threads:
        yield threads


def send(project, rows):
    for partition in range(4):
        project.write("reviews", *({"text": text} for text, _ in rows[partition::4]), partition=partition)


def answer(project, queries, rows, annotator="ann"):
    truth = dict(rows)
    words = ({"id": each["id"], "label": truth[each["text"]], "annotator": annotator} for each in queries)
    project.write("labels", *words)


def ids(project):
    return [query["id"] for query in project.read("queries")]


def test_jobs_start_from_nothing_never_ask_twice_and_run_dry(project, run, rows):
    assert run(project).stopped == "dry"
    send(project, rows[:50] + rows[:5])
    project.write("reviews", b"not json", {"text": " "}, {"text": "Named.", "id": "mine"})
    project.write("labels", {"text": rows[0][0], "label": "positive"})
    assert (run(project, batch=20).queries, len(ids(project))) == (20, 20)
    answer(project, [each for each in project.read("queries")[:10] if each["review"] != "mine"], rows)
    assert [run(project, batch=20).queries for _ in range(2)] == [20, 10]
    last = run(project, batch=20, rounds=3)
    assert (last.reviews, last.rounds, last.queries, last.stopped) == (57, 0, 0, "dry")
    queries = project.read("queries")
    assert sorted(ids(project)) == sorted([text_id("Named."), *(text_id(text) for text, _ in rows[1:50])])
    assert {query["reason"] for query in queries} == {"pool"}
    assert [query["review"] for query in queries if query["text"] == "Named."] == ["mine"]
    assert not project.read("predictions") + project.read("rejects")


def test_each_round_waits_for_the_last_and_the_labels_rule_cuts_a_batch_short(
    sqlite_project, run, rows, threads
):
    project = sqlite_project
    send(project, rows[:200])
    running = threads.submit(run, project, batch=20, stop_when="labels=50")
    for before, after in (0, 20), (20, 40):
        answer(project, project.holds("queries", after)[before : after - 1], rows)
        with pytest.raises(TimeoutError):
            running.result(0.5)
        assert len(ids(project)) == after
        answer(project, project.read("queries")[after - 1 :], rows)
    report = running.result()
    assert (report.rounds, report.queries, report.labels, report.stopped) == (3, 50, 40, "labels")
    assert all(len(query["probabilities"]) == 2 for query in project.read("queries")[20:])


def test_rounds_are_given_up_when_nobody_answers(sqlite_project, run, rows):
    send(sqlite_project, rows[:30])
    report = run(sqlite_project, batch=5, rounds=3, exit_when_idle=0.2)
    assert (report.queries, report.stopped) == (5, "idle")


def test_what_others_ask_while_the_pool_is_read_is_not_asked_again(project, run, rows, threads):
    send(project, rows[:60])
    rivals = [lambda: threads.submit(run, project, batch=25).result()]
    report = run(project, progress=lambda *_: rivals and rivals.pop()(), batch=25)
    assert report.queries == 25
    assert len(set(ids(project))) == len(ids(project)) == 50


@pytest.mark.parametrize("fault", ["before", "after", "fenced"])
def test_a_commit_that_fails_leads_to_one_whole_batch(project, run, rows, monkeypatch, fault):
    send(project, rows[:60])
    commit = Bus.commit

    def failing(bus, *transactions):
        monkeypatch.undo()
        if fault == "fenced":
            project.writer(POOL)
        if fault != "before":
            commit(bus, *transactions)
        raise BusError("the connection was lost")

    monkeypatch.setattr(Bus, "commit", failing)
    report = run(project, batch=20)
    assert (report.rounds, report.queries, len(set(ids(project))), len(ids(project))) == (1, 20, 20, 20)


def test_a_job_that_is_killed_in_its_transaction_has_written_nothing(project, altext, run, rows):
    send(project, rows[:60])
    # Each back end dies with all the records sent, and only the commit left to do.
    killed = altext.spawn(
        *(sys.executable, "-c", DYING, "pool", *project.flags, "--batch", 20, "--strategy", "random")
    )
    killed.ends(-signal.SIGKILL)
    assert run(project, batch=7).queries == 7
    assert len(ids(project)) == 7


DYING = """
import os, signal
from kafka import KafkaProducer
from altext_services.bus.sqlite import SqliteBus
from altext_services.cli import main

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

append = SqliteBus._append
SqliteBus._append = lambda *arguments: die(append(*arguments))
KafkaProducer.commit_transaction = die
main()
"""


def test_a_batch_of_very_long_reviews_is_cut_to_one_transaction(sqlite_project, run, rows, monkeypatch):
    monkeypatch.setattr(job, "MOST_BATCH_BYTES", 350_000)
    send(sqlite_project, [((text * 10_000)[:MAX_TEXT_CHARACTERS], None) for text, _ in rows[:6]])
    assert [run(sqlite_project, batch=6).queries for _ in range(3)] == [3, 3, 0]


def test_a_batch_may_ask_for_several_votes_within_the_labels_allowed(sqlite_project, run, rows):
    send(sqlite_project, rows[:60])
    run(sqlite_project, batch=4, votes=3, combine="majority")
    assert run(sqlite_project, batch=4, votes=3, stop_when="labels=20").queries == 3
    queries = sqlite_project.read("queries")
    assert [query["votes"] for query in queries] == [3] * 6 + [2]
    assert queries[0]["combine"] == "majority"


def test_a_disputed_label_gets_a_further_vote_out_of_the_next_batch(sqlite_project, run, rows):
    project = sqlite_project
    send(project, rows[:60])
    run(project, batch=6, votes=2)
    first = project.read("queries")
    answer(project, first[:5], rows, "ann")
    answer(project, first[1:], rows, "bob")
    answer(project, first[5:], rows, "cy")
    answer(project, first[:1], [(text, "neither") for text, _ in rows], "cy")
    report = run(project, batch=5)
    further = [query for query in project.read("queries") if query["reason"] == "vote"]
    assert [(query["id"], query["votes"]) for query in further] == [(first[0]["id"], 3)]
    assert (report.further_votes, report.queries) == (1, 4)


def test_classes_that_the_project_has_stored_stand(sqlite_project, run, rows):
    send(sqlite_project, rows[:20])
    run(sqlite_project, batch=2, classes="negative,positive")
    run(sqlite_project, batch=2)
    assert {tuple(each["probabilities"]) for each in sqlite_project.read("queries")} == {
        ("negative", "positive")
    }
    with pytest.raises(AltextError, match="already has the classes"):
        run(sqlite_project, classes="cats,dogs")


def test_the_oracle_answers_rounds_and_an_unanswered_batch_does_not_silence_the_learner(
    sqlite_project, altext, run, rows, tmp_path
):
    project, flags = sqlite_project, sqlite_project.flags
    altext.run("produce", write_csv(tmp_path / "first.csv", rows[:400]), *flags)
    oracle = altext.start("oracle", *flags)
    report = altext.json("pool", *flags, "--batch", 40, "--rounds", 3, "--strategy", "entropy")
    assert [report[key] for key in ("reviews", "rounds", "queries", "labels")] == [400, 3, 120, 80]
    truth = {text_id(text): label for text, label in rows}
    assert all(truth[word["id"]] == word["label"] for word in project.holds("labels", 120))
    oracle.stop(signal.SIGTERM)

    assert run(project, batch=100).queries == 100
    send(project, rows[400:])
    limits = "--max-pending", 50, "--budget", 0.2, "--expire-after", 3600
    learner = altext.start("learn", *flags, "--close-read", 0, *limits).says("starts with 120 labels")
    eventually(lambda: len(project.read("predictions")) == 900)
    assert run(project, batch=30).queries == 30
    learner.stop(signal.SIGTERM)
    queries = project.read("queries")
    stream = [query for query in queries if query["reason"] != "pool"]
    assert 20 <= len(stream) <= 50
    assert len(set(ids(project))) == len(queries) == 250 + len(stream)
    audits = [query["priority"] for query in stream if query["reason"] == "audit"]
    assert min(audits) > max(query["priority"] for query in queries if query["reason"] == "pool")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--batch", 0), "--batch cannot be"),
        (("--strategy", "marjin"), "no pool strategy 'marjin'"),
        (("--stop-when", "kappa,labels=many"), "'labels=many' needs a number"),
        ((), "no project"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(altext, tmp_path, arguments, words):
    assert words in altext.refusal("pool", *arguments)
    assert not (tmp_path / ".altext").exists()
