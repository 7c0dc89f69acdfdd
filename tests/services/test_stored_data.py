"""The embedded log's file, and the disposable vector cache."""

import json
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from altext_services.bus.contract import Transaction
from altext_services.project.vector_cache import DiskVectorCache
from chaos.audit import breaches
from chaos.log import read_log
from tests.harness import ALTEXT, ROOT, Project, write_csv
from tests.reviews import labelled_reviews

SAMPLES = Path(__file__).with_name("samples")
RELIABILITY = ROOT / "docs/reliability.md"


def test_a_log_of_a_newer_format_is_refused(altext, sqlite_project):
    with closing(sqlite3.connect(Path(sqlite_project.options.bus, "log.sqlite"))) as db:
        db.execute("PRAGMA user_version = 2")
    assert "has format 2, and this altext reads 1" in altext.refusal("status", *sqlite_project.flags)


def test_a_checkpoint_of_a_newer_format_is_refused(altext, project):
    project.bus.commit(Transaction(project.writer("learner-0"), [], b'{"format": 3}'))
    assert "has format 3, and this altext reads 2" in altext.refusal("status", *project.flags)


def test_a_project_with_several_labels_for_a_text_is_refused(altext, sqlite_project):
    sqlite_project.bus.commit(Transaction(sqlite_project.writer("project"), [], b'{"multi_label": true}'))
    assert "have several labels" in altext.refusal("status", *sqlite_project.flags)


def test_keys_that_another_program_added_under_format_1_cost_no_label(altext, sqlite_project):
    own = {"source": "crm", "correction": "typo", "labels": 3}
    sqlite_project.write("labels", {"text": "Fine", "label": "good"} | own)
    assert altext.json("status", *sqlite_project.flags)["labels"] == 1


def test_a_log_of_format_1_opens_and_goes_on(altext, tmp_path):
    with closing(sqlite3.connect(tmp_path / "log.sqlite")) as db:
        db.executescript((SAMPLES / "format-1.sql").read_text())
    where = ("--bus", tmp_path)
    status = altext.json("status", *where)
    assert [status[key] for key in ("reviews", "predictions", "queries", "labels")] == [16, 16, 10, 10]

    # The log holds the first 16 rows of this file, its classes, and no warm-up credit.
    altext.run("produce", write_csv(tmp_path / "a.csv", labelled_reviews(24)), *where)
    altext.run("learn", "--close-read", 0, "--budget", 0, "--exit-when-idle", 0.2, *where)
    with Project(str(tmp_path), "altext") as project:
        predictions, truth = project.read("predictions"), project.read("truth")
        assert len(project.read("queries")) == 10
        assert json.loads(project.bus.checkpoints()["learner-0"])["format"] == 2
    assert len(predictions) == 24
    assert [each["label"] for each in predictions[16:]] == [each["label"] for each in truth[16:]]


def test_another_file_under_the_same_name_gets_ids_of_its_own(altext, sqlite_project, tmp_path):
    rows = labelled_reviews(5)
    # The second differs only in its last row, and the third is the first again.
    for last in ("Fine", "Dull", "Fine"):
        altext.run("produce", write_csv(tmp_path / "a.csv", [*rows, (last, "good")]), *sqlite_project.flags)
    ids = [review["id"] for review in sqlite_project.read("reviews")]
    assert len(set(ids)) == len(ids) == 12


def test_a_copy_made_while_the_log_is_in_use_is_a_whole_project(altext, sqlite_project, tmp_path):
    sqlite_project.write("labels", {"text": "Fine", "label": "good"})
    (command,) = re.findall(r"^python -c '(.*VACUUM INTO.*)'$", RELIABILITY.read_text(), re.MULTILINE)
    (tmp_path / ".altext").symlink_to(sqlite_project.options.bus)
    (tmp_path / "backup").mkdir()
    altext.spawn(sys.executable, "-c", command).ends()
    assert altext.json("status", "--bus", "backup", "--project", "test")["labels"] == 1


def test_the_documented_backup_of_a_kafka_project_restores_its_labels(altext, kafka_project, broker, program):
    program("kcat")
    save, restore = re.findall(r"^for topic in .*$", RELIABILITY.read_text(), re.MULTILINE)
    query = {"id": "q", "review": "r", "text": "Fine", "reason": "audit", "label": None, "probabilities": {}}
    kafka_project.write("queries", query)
    kafka_project.write("labels", b'{"id": "q",\n "label": "good"}', {"text": "Dull", "label": "bad"})
    old = kafka_project.options
    with Project(old.bus, f"{old.project}-restored") as new:
        for command, name in ((save, old.project), (restore, new.options.project)):
            altext.spawn("sh", "-ec", command, env={"BROKER": broker, "PROJECT": name}).ends()
        for topic in ("queries", "labels"):
            assert new.read(topic) == kafka_project.read(topic)


def test_a_full_disk_stops_each_service_with_one_message_and_costs_nothing(altext, sqlite_project, tmp_path):
    def on_a_full_disk(*arguments):
        # The limit is on the size of the files that this one process writes, in blocks of 512 bytes.
        limited = altext.spawn("sh", "-c", 'ulimit -f 400; exec "$@"', "sh", ALTEXT, *arguments).ends(2)
        assert "its disk is full" in limited.stderr.splitlines()[-1]

    flags = sqlite_project.flags
    produce = ("produce", write_csv(tmp_path / "a.csv", labelled_reviews(3000)), *flags)
    learn = ("learn", "--close-read", 0, "--exit-when-idle", 0.2, *flags)
    oracle = ("oracle", "--exit-when-idle", 0.2, *flags)
    on_a_full_disk(*produce, "--rate", 500)
    assert 0 < len(sqlite_project.read("reviews")) < 3000
    altext.run(*produce)
    for service in (learn, oracle):
        on_a_full_disk(*service)
        altext.run(*service)
    log = read_log(sqlite_project.options.bus, "test")
    assert (len(log["predictions"]), breaches(log, [], 10, 0.1)) == (3000, [])


def test_a_file_that_is_no_log_is_refused_and_left_alone(altext, tmp_path):
    (tmp_path / "log.sqlite").write_text("precious notes")
    assert "not a database" in altext.refusal("oracle", "--bus", tmp_path)
    assert "as the bus folder" in altext.refusal("oracle", "--bus", tmp_path / "log.sqlite")
    assert (tmp_path / "log.sqlite").read_text() == "precious notes"


def test_the_cache_keeps_its_latest_vectors_across_a_restart(tmp_path):
    with closing(DiskVectorCache(tmp_path / "v.sqlite", capacity=3)) as cache:
        for number in range(5):
            cache[b"%d" % number] = b"vector %d" % number
    with closing(DiskVectorCache(tmp_path / "v.sqlite", capacity=3)) as cache:
        assert [cache.get(b"%d" % n) for n in range(5)] == [None, None, b"vector 2", b"vector 3", b"vector 4"]


def test_a_damaged_cache_misses_and_is_replaced(tmp_path):
    path = tmp_path / "v.sqlite"
    path.write_bytes(b"garbage" * 1000)
    with closing(DiskVectorCache(path)) as cache:
        assert cache.get(b"key") is None
        cache[b"key"] = b"vector"
        assert cache.get(b"key") == b"vector"


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    with closing(DiskVectorCache(tmp_path / "file" / "v.sqlite")) as cache:
        cache[b"key"] = b"vector"
        assert cache.get(b"key") is None
