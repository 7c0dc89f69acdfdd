"""The embedded log's file, and the disposable vector cache."""

import sqlite3
from contextlib import closing
from pathlib import Path

from altext_services.bus.contract import Transaction
from altext_services.learner.vector_cache import DiskVectorCache


def test_a_log_of_a_newer_format_is_refused(altext, sqlite_project):
    with closing(sqlite3.connect(Path(sqlite_project.options.bus, "log.sqlite"))) as db:
        db.execute("PRAGMA user_version = 2")
    assert "has format 2, and this altext reads 1" in altext.refusal("status", *sqlite_project.flags)


def test_a_checkpoint_of_a_newer_format_is_refused(altext, project):
    project.bus.commit(Transaction(project.writer("learner-0"), [], b'{"format": 2}'))
    assert "has format 2, and this altext reads 1" in altext.refusal("status", *project.flags)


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


def test_a_damaged_cache_misses_and_is_replaced_at_the_next_start(tmp_path):
    path = tmp_path / "v.sqlite"
    path.write_bytes(b"garbage" * 1000)
    for found in (None, b"vector"):
        with closing(DiskVectorCache(path)) as cache:
            cache[b"key"] = b"vector"
            assert cache.get(b"key") == found
