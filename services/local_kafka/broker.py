"""Apache Kafka nodes on loopback, run by Java from jars that Maven fetches."""

import hashlib
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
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


_ports_given: set[int] = set()


def free_port() -> int:
    """Never the same twice, since the first may not be in use yet."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as server:
            port: int = server.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def loopback_settings(port: int) -> dict[str, str]:
    controller = f"127.0.0.1:{free_port()}"
    return SINGLE_NODE | {
        "controller.quorum.voters": f"1@{controller}",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://{controller}",
    }


class Broker:
    """A node that keeps its data and its log in `folder`, so that it can be stopped and started again."""

    process: subprocess.Popen[bytes]

    def __init__(self, folder: Path, port: int, settings: Mapping[str, str]) -> None:
        self.port = port
        self._java = [
            "java",
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{_jars()}/*",
        ]
        self._properties, self._log = folder / "server.properties", folder / "broker.log"
        folder.mkdir(parents=True, exist_ok=True)
        lines = {**settings, "log.dirs": (folder / "data").as_posix()}
        self._properties.write_text("".join(f"{key}={value}\n" for key, value in lines.items()))
        storage = [
            "format",
            f"--cluster-id={CLUSTER_ID}",
            f"--config={self._properties}",
            "--ignore-formatted",
        ]
        _run([*self._java, "kafka.tools.StorageTool", *storage])

    def start(self) -> None:
        if is_listening(self.port):
            raise BrokerError(f"Port {self.port} is in use.")
        with self._log.open("ab") as output:
            command = [*self._java, "kafka.Kafka", str(self._properties)]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)

    def wait_until_listening(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(self.port):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise BrokerError(f"Kafka did not start. See {self._log}.")
            time.sleep(0.1)

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def running_broker(folder: Path, port: int, settings: Mapping[str, str]) -> Iterator[Broker]:
    broker = Broker(folder, port, settings)
    broker.start()
    try:
        broker.wait_until_listening()
        yield broker
    finally:
        broker.stop()


@contextmanager
def running_cluster(folder: Path, extra: Mapping[str, str]) -> Iterator[dict[int, Broker]]:
    """Three nodes by their ids, for data that is thrown away: they are killed at the end."""
    ports = {node: (free_port(), free_port()) for node in (1, 2, 3)}
    shared = SINGLE_NODE | {
        "controller.quorum.voters": ",".join(f"{n}@127.0.0.1:{port}" for n, (_, port) in ports.items()),
        "offsets.topic.replication.factor": "3",
        "transaction.state.log.replication.factor": "3",
        "transaction.state.log.min.isr": "2",
    }
    brokers = {}
    with ExitStack() as started:
        for node, (port, controller) in ports.items():
            listeners = f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}"
            own = {"node.id": str(node), "listeners": listeners, **extra}
            brokers[node] = Broker(folder / str(node), port, shared | own)
            brokers[node].start()
            started.callback(brokers[node].kill)
        # None listens until a majority has started.
        for broker in brokers.values():
            broker.wait_until_listening()
        yield brokers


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
