"""Real parts for every test: the installed command, a Kafka broker, and a project on each bus."""

import os
import shutil
import subprocess
import uuid

import hypothesis
import pytest
from kafka import KafkaAdminClient

from local_kafka.broker import free_port, loopback_settings, missing_programs, running_broker
from tests.harness import Commands, Project

hypothesis.settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("repeatable")


def pytest_itemcollected(item):
    if {"altext", "java", "program"} & set(item.fixturenames):  # These start processes.
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def program():
    """Find a program, or skip the test with the reason."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def java():
    if missing := missing_programs():
        pytest.skip(f"Kafka tests need Java 17 and Maven; not found: {', '.join(missing)}")


@pytest.fixture(scope="session")
def broker(java, tmp_path_factory):
    """The HOST:PORT of a running Kafka broker."""
    port = free_port()
    with running_broker(tmp_path_factory.mktemp("kafka"), port, loopback_settings(port)):
        yield f"127.0.0.1:{port}"


@pytest.fixture
def admin(broker):
    with KafkaAdminClient(bootstrap_servers=broker) as client:
        yield client


@pytest.fixture
def kcat(broker, program):
    """Write lines to a topic with another Kafka client. A key ends at a tab, and an empty value is null."""

    def write(topic, *lines, flags=()):
        command = [program("kcat"), "-P", "-Z", "-K", "\t", "-b", broker, "-t", topic, *map(str, flags)]
        subprocess.run(command, input=b"".join(line + b"\n" for line in lines), check=True)

    return write


@pytest.fixture
def altext(tmp_path):
    with Commands(tmp_path) as commands:
        yield commands


@pytest.fixture
def sqlite_project(tmp_path):
    with Project(str(tmp_path / "bus"), "test") as project:
        yield project


@pytest.fixture
def kafka_project(broker):
    with Project(f"kafka://{broker}", f"test-{uuid.uuid4().hex[:8]}") as project:
        yield project


@pytest.fixture(params=["sqlite", pytest.param("kafka", marks=pytest.mark.slow)])
def project(request):
    return request.getfixturevalue(f"{request.param}_project")
