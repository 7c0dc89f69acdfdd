"""A project's log as an outsider reads it: with SQL or with kcat, and none of altext's own code."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

TOPICS = ("reviews", "predictions", "queries", "labels", "truth", "rejects")


class Entry(NamedTuple):
    partition: int
    offset: int
    value: Any
    """The record's JSON, or None if it is not JSON."""
    time: float = 0.0


Log = dict[str, list[Entry]]
Row = tuple[int, int, float, bytes]


def read_log(bus: str, project: str) -> Log:
    return {topic: read_topic(bus, f"{project}.{topic}") for topic in TOPICS}


def read_topic(bus: str, topic: str) -> list[Entry]:
    """Committed records, in order within each partition."""
    rows = _from_kafka(bus, topic) if bus.startswith("kafka://") else _from_sqlite(bus, topic)
    return [Entry(partition, offset, _parsed(value), time) for partition, offset, time, value in sorted(rows)]


def _from_sqlite(folder: str, topic: str) -> list[Row]:
    query = """
        SELECT number, offset, time, value FROM partitions JOIN records ON partition = id WHERE topic = ?"""
    with closing(sqlite3.connect(Path(folder, "log.sqlite"), timeout=60)) as db:
        return db.execute(query, (topic,)).fetchall()


def _from_kafka(bus: str, topic: str) -> list[Row]:
    command = ["kcat", "-Ceq", "-b", bus.removeprefix("kafka://"), "-t", topic, "-f", r"%p %o %T %s\n"]
    settings = ["-X", "isolation.level=read_committed", "-X", "fetch.wait.max.ms=20"]
    output = subprocess.run([*command, *settings], capture_output=True, check=True, timeout=120).stdout
    rows = (line.split(b" ", 3) for line in output.splitlines())
    return [(int(partition), int(offset), int(ms) / 1000, value) for partition, offset, ms, value in rows]


def _parsed(value: bytes) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return None
