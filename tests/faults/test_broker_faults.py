"""A broker that is lost, and records that it has removed. The Compose test crashes a lone broker."""

import os
import signal
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, KafkaProducer, TopicPartition
from kafka.record import MemoryRecords

from altext.errors import AltextError
from altext_services.bus.contract import BusError, Topic
from altext_services.bus.kafka.writing import KafkaWriter
from chaos.audit import breaches
from chaos.log import read_log
from local_kafka.broker import free_port, loopback_settings, running_broker, running_cluster
from tests.harness import ALTEXT, Project, ask, eventually, write_csv
from tests.reviews import labelled_reviews

LEARN = ("learn", "--close-read", 0)


def test_the_services_outlast_the_leader_of_labels_in_a_cluster_of_three(altext, java, program, tmp_path):
    program("kcat")
    source = write_csv(tmp_path / "a.csv", labelled_reviews(20_000))
    with running_cluster(tmp_path / "kafka", {}) as brokers:
        servers = [f"127.0.0.1:{broker.port}" for broker in brokers.values()]
        bus = f"kafka://{','.join(servers)}"
        with Project(bus, "three") as project, KafkaAdminClient(bootstrap_servers=servers) as admin:
            services = [altext.start(*command, *project.flags) for command in (LEARN, ["oracle"])]
            producer = altext.start("produce", source, "--rate", 30, *project.flags)
            project.holds("labels", 12)
            project.write("labels", {"text": "Acknowledged just before", "label": "good"})
            ((labels,),) = [topic["partitions"] for topic in admin.describe_topics(["three.labels"])]
        assert len(labels["replica_nodes"]) == 3
        brokers[labels["leader_id"]].kill()

        def count(topic):
            return len(read_log(bus, "three")[topic])

        answered = count("labels")
        eventually(lambda: count("labels") > answered + 5)
        producer.stop(signal.SIGTERM)
        eventually(lambda: not breaches(read_log(bus, "three"), ["Acknowledged just before"], 10, 0.1), 120)
        for service in services:
            assert "Losing a broker" not in service.stop(signal.SIGTERM).stderr

        # The broker that is down counts, so a project made now gets three copies as well.
        with Project(bus, "later"), KafkaAdminClient(bootstrap_servers=servers) as admin:
            assert len(admin.describe_topics(["later.labels"])[0]["partitions"][0]["replica_nodes"]) == 3


def test_idle_services_say_that_their_broker_is_frozen_and_go_on_when_it_wakes(altext, java, tmp_path):
    port, ports = free_port(), [free_port() for _ in range(3)]
    os.mkfifo(tmp_path / "pipe")
    commands = [
        (ALTEXT, *LEARN),
        (ALTEXT, "oracle"),
        ("sh", "-c", 'exec "$@" < pipe', "sh", ALTEXT, "produce", "-"),
    ]

    def statuses(path):
        return {ask(each, path)[0] for each in ports}

    with (
        running_broker(tmp_path / "kafka", port, loopback_settings(port)) as broker,
        Project(f"kafka://127.0.0.1:{port}", "idle") as project,
    ):
        services = [
            altext.spawn(*command, "--metrics-port", each, *project.flags)
            for command, each in zip(commands, ports, strict=True)
        ]
        pipe = altext.enter_context((tmp_path / "pipe").open("wb", buffering=0))
        pipe.write(b'{"text": "A joy to watch", "label": "good"}\n')
        project.holds("labels", 1)
        assert eventually(lambda: statuses("/readyz") == {200})

        # Unlike a dead broker, a frozen one keeps its connections open.
        broker.process.send_signal(signal.SIGSTOP)
        for service in services:
            service.says("was interrupted")
        assert (statuses("/readyz"), statuses("/healthz")) == ({503}, {200})
        broker.process.send_signal(signal.SIGCONT)

        pipe.write(b'{"text": "A waste of time", "label": "bad"}\n')
        eventually(lambda: len(read_log(project.options.bus, "idle")["labels"]) == 2)
        assert eventually(lambda: statuses("/readyz") == {200})
        for service in services:
            service.stop(signal.SIGTERM)
        log = read_log(project.options.bus, "idle")
        assert (len(log["predictions"]), breaches(log, [], 10, 0.1)) == (2, [])
        broker.kill()


def test_reviews_that_retention_removed_unread_get_one_reject(altext, kafka_project, admin, broker):
    project, name = kafka_project, kafka_project.bus.full_name("reviews")

    def expire(partition, offset):
        admin.delete_records({TopicPartition(name, partition): offset})

    for partition in (0, 1):
        project.write("reviews", *[{"text": "Fine"}] * 5, partition=partition)
    expire(1, 3)
    with closing(KafkaProducer(bootstrap_servers=broker, transactional_id=name)) as failed:
        failed.init_transactions()
        failed.begin_transaction()
        failed.send(name, b"never committed", partition=2).get()
        failed.abort_transaction()
    altext.run(*LEARN, "--exit-when-idle", 0.5, *project.flags)
    # What has been predicted or aborted may go, and that is no loss.
    for partition, end in project.bus.ends(Topic.REVIEWS).items():
        expire(partition, end)
    project.write("reviews", {"text": "Later", "id": "later"})
    altext.run(*LEARN, "--exit-when-idle", 0.5, *project.flags)

    predicted = sorted(each["id"] for each in project.read("predictions"))
    assert predicted == ["0-0", "0-1", "0-2", "0-3", "0-4", "1-3", "1-4", "later"]
    (reject,) = project.read("rejects")
    assert (reject["partition"], reject["offset"]) == (1, 0)
    assert "offsets 0 to 2" in reject["reason"]


def cut_off_the_last_marker(folder):
    (log,) = folder.glob("*.log")
    batches, sizes = MemoryRecords(log.read_bytes()), []
    while batch := batches.next_batch():
        sizes.append((batch.size_in_bytes, batch.is_control_batch))
    assert sizes[-1][1]
    os.truncate(log, sum(size for size, _ in sizes[:-1]))


def test_a_commit_that_a_crashed_broker_left_hanging_is_finished(java, tmp_path):
    """Kafka does this to itself when it is killed at the wrong moment. Here its files are cut to match."""
    port, names = free_port(), ("writer", "reader", "forgotten")
    address, label = f"kafka://127.0.0.1:{port}", {"text": "Acknowledged", "label": "good"}
    with running_broker(tmp_path, port, loopback_settings(port)) as broker:
        for name in names:
            with Project(address, name) as project:
                project.write("labels", label)
                assert project.read("labels") == [label]
                assert project.bus.checkpoints()
        client = {"bootstrap_servers": f"127.0.0.1:{port}"}
        # Claiming a name makes the coordinator forget how its last transaction ended.
        KafkaWriter(client, "forgotten", "outsider").close()
        with KafkaAdminClient(**client) as admin:
            ids = [f"{name}.outsider" for name in names]
            eventually(
                lambda: all(t.state != "PrepareCommit" for t in admin.describe_transactions(ids).values())
            )
        broker.kill()
        for name in names:
            for topic in ("labels", "state"):
                cut_off_the_last_marker(tmp_path / "data" / f"{name}.{topic}-0")
        broker.start()

        def outcome(name, step):
            try:
                with Project(address, name) as project:
                    step(project)
                    return project.read("labels")
            except BusError:
                return None  # The broker is still coming back.

        assert eventually(lambda: outcome("writer", lambda project: project.writer("outsider"))) == [label]
        assert eventually(lambda: outcome("reader", lambda project: project.bus.checkpoints())) == [label]
        with pytest.raises(AltextError, match="no longer knows its outcome"):
            eventually(lambda: outcome("forgotten", lambda project: project.bus.checkpoints()))
