"""What can only go wrong on Kafka."""

import threading
from contextlib import closing

import pytest
from kafka import KafkaProducer, TopicPartition
from kafka.admin import ConfigResource

from altext.errors import AltextError
from altext_services.bus import open_bus
from altext_services.bus.contract import BusError, Outgoing, Topic, Transaction
from altext_services.options import BusOptions
from local_kafka.broker import free_port
from tests.harness import eventually


def configure(admin, topic, key, value):
    admin.alter_configs([ConfigResource("topic", topic, {key: value})])
    described = ConfigResource("topic", topic)
    eventually(lambda: admin.describe_configs([described])["topic"][topic].get(key, {}).get("value") == value)


def test_a_dead_writers_open_transaction_is_aborted_by_its_successor(kafka_project, broker):
    name = kafka_project.bus.full_name
    with closing(KafkaProducer(bootstrap_servers=broker, transactional_id=name("a"))) as dead:
        dead.init_transactions()
        dead.begin_transaction()
        dead.send(name("labels"), b"1").get()
        dead.send(name("state"), b"never committed", key=b"a").get()
        kafka_project.bus.commit(Transaction(kafka_project.writer("b"), [], b"hidden"))
        assert kafka_project.bus.checkpoints(wait=False) == {}

        successor = kafka_project.writer("a")
        assert kafka_project.bus.checkpoints() == {"b": b"hidden"}
        kafka_project.bus.commit(Transaction(successor, [Outgoing(Topic.LABELS, 0, b"2")], b""))
    assert kafka_project.read("labels") == [2]


def test_one_refused_record_fails_the_whole_transaction(kafka_project, admin):
    configure(admin, kafka_project.bus.full_name("rejects"), "max.message.bytes", "1000")
    records = [Outgoing(Topic.LABELS, 0, b"1"), Outgoing(Topic.REJECTS, 0, b"x" * 5000)]
    with pytest.raises(AltextError, match="MessageSizeTooLarge"):
        kafka_project.bus.commit(Transaction(kafka_project.writer("a"), records, b"half"))
    kafka_project.writer("a")
    assert kafka_project.read("labels") == []
    assert kafka_project.bus.checkpoints() == {}


@pytest.mark.parametrize(
    ("topic", "key", "value"),
    [
        ("labels", "retention.ms", "604800000"),
        ("labels", "retention.bytes", "1000000000"),
        ("labels", "cleanup.policy", "compact"),
        ("labels", "unclean.leader.election.enable", "true"),
        ("queries", "retention.ms", "604800000"),
        ("state", "cleanup.policy", "compact,delete"),
    ],
)
def test_a_topic_that_could_lose_labels_is_refused(kafka_project, admin, topic, key, value):
    configure(admin, kafka_project.bus.full_name(topic), key, value)
    with pytest.raises(AltextError, match=rf"{topic} has {key}={value}.*Set {key}="):
        kafka_project.connect()


def test_labels_in_several_partitions_are_refused(kafka_project, admin):
    name = kafka_project.bus.full_name("labels")
    admin.create_partitions({name: 2})
    eventually(lambda: len(kafka_project.bus.ends(Topic.LABELS)) == 2)
    with pytest.raises(AltextError, match="labels has 2 partitions"):
        kafka_project.connect()


def test_a_lone_broker_flushes_each_label_to_its_disk(kafka_project, admin):
    name = kafka_project.bus.full_name("labels")
    settings = admin.describe_configs([ConfigResource("topic", name)])["topic"][name]
    assert (settings["flush.messages"]["value"], settings["retention.ms"]["value"]) == ("1", "-1")


def test_failed_connections_leave_no_threads_behind():
    before = set(threading.enumerate())
    with pytest.raises(AltextError, match="No Kafka broker answered"):
        open_bus(BusOptions(bus=f"kafka://127.0.0.1:{free_port()}", broker_wait=0), threading.Event())
    assert set(threading.enumerate()) <= before


def test_a_reader_never_jumps_over_removed_records_in_silence(kafka_project, admin):
    reader = kafka_project.reader(Topic.REVIEWS, {0: 0})
    kafka_project.write("reviews", 1, 2, 3)
    admin.delete_records({TopicPartition(kafka_project.bus.full_name("reviews"), 0): 2})
    with pytest.raises(BusError, match="OffsetOutOfRange"):
        eventually(lambda: reader.read(timeout=0.1))
    assert kafka_project.reader(Topic.REVIEWS, {0: 0}).position(0) == 2


def test_a_topic_that_was_made_anew_is_not_read_from_the_old_position(kafka_project):
    with pytest.raises(AltextError, match="ends before offset 500"):
        kafka_project.reader(Topic.REVIEWS, {0: 500})


def test_learners_share_the_partitions_and_take_over_from_one_that_leaves(kafka_project, admin):
    with closing(kafka_project.bus.join()) as first:
        eventually(first.assigned)
        with closing(kafka_project.bus.join()) as second:
            eventually(lambda: len(first.assigned() or ()) == len(second.assigned() or ()) == 2)
            assert first.assigned() | second.assigned() == {0, 1, 2, 3}
        eventually(lambda: first.assigned() == {0, 1, 2, 3})
        admin.create_partitions({kafka_project.bus.full_name("reviews"): 5})
        eventually(lambda: first.assigned() == {0, 1, 2, 3, 4})
