"""What can only go wrong on Kafka."""

from contextlib import closing

import pytest
from kafka import KafkaAdminClient, KafkaProducer
from kafka.admin import ConfigResource

from altext.errors import AltextError
from altext_services.bus.contract import Outgoing, Topic, Transaction
from tests.harness import eventually


@pytest.fixture
def admin(broker):
    with KafkaAdminClient(bootstrap_servers=broker) as client:
        yield client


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

        successor = kafka_project.writer("a")
        assert kafka_project.bus.checkpoints() == {}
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


def test_a_topic_that_would_expire_labels_is_refused(kafka_project, admin):
    configure(admin, kafka_project.bus.full_name("labels"), "retention.ms", "604800000")
    with pytest.raises(AltextError, match=r"labels has retention.ms=604800000.*Set retention.ms=-1"):
        kafka_project.connect()


def test_learners_share_the_partitions_and_take_over_from_one_that_leaves(kafka_project):
    with closing(kafka_project.bus.join()) as first:
        eventually(first.assigned)
        with closing(kafka_project.bus.join()) as second:
            eventually(lambda: len(first.assigned() or ()) == len(second.assigned() or ()) == 2)
            assert first.assigned() | second.assigned() == {0, 1, 2, 3}
        eventually(lambda: first.assigned() == {0, 1, 2, 3})
