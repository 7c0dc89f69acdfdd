"""Learners that share a project."""

import signal

from kafka import KafkaProducer

from chaos.audit import breaches
from chaos.log import read_log
from local_kafka.broker import free_port
from tests.harness import ask, eventually, write_csv
from tests.reviews import labelled_reviews

LEARN = ("learn", "--close-read", 0)


def test_a_frozen_learner_is_replaced_and_comes_back_without_repeating_anything(
    altext, kafka_project, program, tmp_path
):
    program("kcat")
    project, ports = kafka_project, [free_port(), free_port()]
    sleeper, other = [altext.start(*LEARN, "--metrics-port", port, *project.flags) for port in ports]
    oracle = altext.start("oracle", *project.flags)
    source = write_csv(tmp_path / "a.csv", labelled_reviews(20_000))
    producer = altext.start("produce", source, "--rate", 50, *project.flags)

    def figures(name):
        pages = [ask(port, "/metrics")[1].splitlines() for port in ports]
        return [float(line.split()[1]) for page in pages for line in page if line.startswith(f"{name} ")]

    def both_predict():
        before = figures("altext_reviews_total")
        eventually(lambda: all(map(float.__gt__, figures("altext_reviews_total"), before)))

    for learner in (sleeper, other):
        learner.says("is ready")
    both_predict()
    takeovers = other.stderr.count("on partitions 0, 1, 2, 3")
    sleeper.process.send_signal(signal.SIGSTOP)
    eventually(lambda: other.stderr.count("on partitions 0, 1, 2, 3") > takeovers)
    project.holds("predictions", len(project.read("reviews")))
    claims = sleeper.stderr.count("is ready")
    sleeper.process.send_signal(signal.SIGCONT)
    eventually(lambda: sleeper.stderr.count("is ready") > claims)
    both_predict()

    producer.stop(signal.SIGTERM)
    eventually(lambda: not breaches(read_log(project.options.bus, project.options.project), [], 10, 0.1), 60)
    assert eventually(lambda: figures("altext_labels") == [len(project.read("labels"))] * 2, 60)
    for service in (sleeper, other, oracle):
        service.stop(signal.SIGTERM)


def test_a_successor_does_not_wait_for_a_dead_learners_transaction_to_time_out(altext, kafka_project, broker):
    project, name = kafka_project, kafka_project.bus.full_name
    project.write("reviews", {"text": "Fine"})
    # Its timeout is longer than any test waits.
    dead = KafkaProducer(
        bootstrap_servers=broker, transactional_id=name("learner-2"), transaction_timeout_ms=600_000
    )
    project.callback(dead.close, 1)
    dead.init_transactions()
    dead.begin_transaction()
    for topic in ("state", "queries", "predictions"):
        dead.send(name(topic), b"never committed", key=b"learner-2", partition=0).get()
    altext.run(*LEARN, "--exit-when-idle", 0.5, *project.flags)
    assert len(project.read("predictions")) == 1
