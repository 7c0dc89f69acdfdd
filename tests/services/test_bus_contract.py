"""What both buses promise."""

import threading
import time
from contextlib import closing

import pytest

from altext.errors import AltextError
from altext_services.bus import open_bus
from altext_services.bus.contract import BusError, Outgoing, Topic, Transaction
from tests.harness import Project, eventually


def reviews(count):
    return [Outgoing(Topic.REVIEWS, number % 4, b"%d" % number) for number in range(count)]


def test_a_new_project_is_empty_and_has_the_documented_partitions(project):
    assert project.bus.ends(Topic.REVIEWS) == {0: 0, 1: 0, 2: 0, 3: 0}
    assert project.bus.ends(Topic.QUERIES) == project.bus.ends(Topic.LABELS) == {0: 0}
    assert project.bus.checkpoints() == {}
    assert project.reader(Topic.REVIEWS).read(timeout=0.05) == []


def test_records_and_checkpoint_are_committed_together_and_seen_by_other_connections(project):
    label = Outgoing(Topic.LABELS, 0, b"\xff\x00 any bytes")
    project.bus.commit(Transaction(project.writer("a"), [*reviews(3), label], b"first"))

    other = project.connect()
    assert sorted((r.partition, r.value) for r in other.records(Topic.REVIEWS)) == [
        (0, b"0"),
        (1, b"1"),
        (2, b"2"),
    ]
    (record,) = other.records(Topic.LABELS)
    assert record.value == label.value
    assert record.time == pytest.approx(time.time(), abs=600)
    assert other.checkpoints() == {"a": b"first"}


def test_each_writer_keeps_its_latest_checkpoint(project):
    a, b = project.writer("a"), project.writer("b")
    project.bus.commit(Transaction(a, [], b"a1"), Transaction(b, [], b"b1"))
    project.bus.commit(Transaction(a, [], b"a2"))
    project.writer("b")
    assert project.bus.checkpoints() == {"a": b"a2", "b": b"b1"}


def test_a_fenced_writer_stores_nothing_however_often_it_tries(project):
    old = project.writer("a")
    project.bus.commit(Transaction(old, [Outgoing(Topic.LABELS, 0, b"1")], b"before"))
    new = project.writer("a")
    for _ in range(2):
        with pytest.raises(BusError):
            project.bus.commit(Transaction(old, [Outgoing(Topic.LABELS, 0, b"2")], b"zombie"))
    assert project.bus.checkpoints() == {"a": b"before"}

    project.bus.commit(Transaction(new, [Outgoing(Topic.LABELS, 0, b"3")], b"after"))
    assert project.read("labels") == [1, 3]


def test_a_reader_restores_the_order_in_which_records_were_dealt_out(project):
    project.bus.commit(Transaction(project.writer("a"), reviews(50), b""))
    project.read("reviews")  # Every partition's commit marker is in place after this.
    reader = project.reader(Topic.REVIEWS)
    seen = []
    while len(seen) < 50:
        batch = reader.read(limit=7, timeout=0.1)
        assert len(batch) <= 7
        seen += [int(record.value) for record in batch]
    assert seen == list(range(50))


def test_a_new_reader_goes_on_from_an_old_ones_position(project):
    writer = project.writer("a")
    for start in (0, 3):
        numbers = [Outgoing(Topic.LABELS, 0, b"%d" % number) for number in range(start, start + 3)]
        project.bus.commit(Transaction(writer, numbers, b""))
    first = project.reader(Topic.LABELS)
    taken = eventually(lambda: first.read(limit=2, timeout=0.1))
    assert first.lag() >= 4

    second = project.reader(Topic.LABELS, {0: first.position(0)})
    rest = list(second.read_to(project.bus.ends(Topic.LABELS)))
    assert [int(record.value) for record in taken + rest] == list(range(6))
    assert second.lag() == 0


def test_a_reader_sees_only_its_partitions_and_follows_new_records(project):
    reader = project.reader(Topic.REVIEWS, {2: 0})
    assert reader.read() == []
    project.bus.commit(Transaction(project.writer("a"), reviews(8), b""))
    assert [record.value for record in reader.read_to(project.bus.ends(Topic.REVIEWS))] == [b"2", b"6"]


def test_a_backlog_larger_than_any_fetch_is_read_in_full(project):
    large = [Outgoing(Topic.REVIEWS, n % 2, b"%2000d" % n) for n in range(2400)]
    project.bus.commit(Transaction(project.writer("a"), large, b""))
    assert sorted(project.read("reviews")) == list(range(2400))


def test_large_records_are_read_a_few_at_a_time(project):
    writer = project.writer("a")
    for n in range(30):
        project.bus.commit(Transaction(writer, [Outgoing(Topic.REVIEWS, n % 4, b"%800000d" % n)], b""))
    reader, seen = project.reader(Topic.REVIEWS), []
    while len(seen) < 30:
        batch = reader.read(timeout=0.1)
        assert len(batch) <= 10
        seen += [int(record.value) for record in batch]
    assert sorted(seen) == list(range(30))


def test_projects_on_one_bus_are_apart(project):
    project.write("labels", 1)
    with Project(project.options.bus, project.options.project + "-2") as neighbour:
        assert neighbour.read("labels") == []
        assert neighbour.bus.checkpoints() == {}


def test_looking_for_a_project_does_not_create_it(project):
    misspelt = project.options.model_copy(update={"project": "misspelt"})
    for _ in range(2):
        with pytest.raises(AltextError, match="no project 'misspelt'"):
            open_bus(misspelt, threading.Event(), create=False)


def test_a_lone_learner_is_given_every_partition_at_once(project):
    for _ in range(3):
        with closing(project.bus.join()) as membership:
            while (first := membership.assigned()) is None:
                time.sleep(0.001)
            assert first == {0, 1, 2, 3}
