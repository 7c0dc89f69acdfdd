"""One Apache Kafka node on loopback, run by Java from jars that Maven fetches."""

import hashlib
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

POM = Path(__file__).with_name("pom.xml")
CLUSTER_ID = "YWx0ZXh0LWxvY2FsLWthZg"
START_SECONDS = 120
SINGLE_NODE = {
    "node.id": "1",
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "1",
    "group.initial.rebalance.delay.ms": "0",
    "auto.create.topics.enable": "false",
}


class BrokerError(Exception):
    """The broker could not be fetched or started."""


def missing_programs() -> list[str]:
    return [program for program in ("java", "mvn") if not shutil.which(program)]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def loopback_settings(port: int) -> dict[str, str]:
    controller = f"127.0.0.1:{free_port()}"
    return SINGLE_NODE | {
        "controller.quorum.voters": f"1@{controller}",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://{controller}",
    }


@contextmanager
def running_broker(folder: Path, port: int, settings: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Start a broker that keeps its data and its log in `folder`, and wait until it listens on `port`."""
    if is_listening(port):
        raise BrokerError(f"Port {port} is in use.")
    java = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{_jars()}/*"]
    folder.mkdir(parents=True, exist_ok=True)
    properties = folder / "server.properties"
    lines = {**settings, "log.dirs": (folder / "data").as_posix()}
    properties.write_text("".join(f"{key}={value}\n" for key, value in lines.items()))
    storage = ["format", f"--cluster-id={CLUSTER_ID}", "--config", str(properties), "--ignore-formatted"]
    _run([*java, "kafka.tools.StorageTool", *storage])
    with (folder / "broker.log").open("wb") as output:
        broker = subprocess.Popen([*java, "kafka.Kafka", str(properties)], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(port):
            if broker.poll() is not None or time.monotonic() > deadline:
                raise BrokerError(f"Kafka did not start. See {output.name}.")
            time.sleep(0.1)
        yield broker
    finally:
        broker.terminate()
        try:
            broker.wait(30)
        except subprocess.TimeoutExpired:
            broker.kill()


def _jars() -> Path:
    if missing := missing_programs():
        raise BrokerError(f"A local Kafka needs Java 17 or later and Maven. Not found: {', '.join(missing)}.")
    version = hashlib.sha256(POM.read_bytes()).hexdigest()[:12]
    folder = user_cache_path("altext", ensure_exists=True) / f"kafka-{version}"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            _run(
                [
                    "mvn",
                    "-q",
                    "-B",
                    "-f",
                    str(POM),
                    "dependency:copy-dependencies",
                    f"-DoutputDirectory={partial}",
                ]
            )
            partial.rename(folder)
    return folder


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BrokerError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
