"""Runs the installed command, and reads and writes a project's log as an outsider would."""

import csv
import json
import os
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, closing
from pathlib import Path

from altext_services.bus import open_bus
from altext_services.bus.contract import Outgoing, Topic, Transaction
from altext_services.options import BusOptions

ROOT = Path(__file__).parent.parent
ALTEXT = Path(sys.executable).with_name("altext")
# Only there to end a hang; it leaves room for a first download of the model.
PATIENCE = 300


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)
    return result


def ask(port, path):
    """The status and the text of a service's page."""
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}") as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def write_csv(path, rows, header=("text", "label")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


class Running:
    def __init__(self, command, folder, env, name):
        self._out, self._err = folder / f"{name}.out", folder / f"{name}.err"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                list(map(str, command)), cwd=folder, env=env, stdout=out, stderr=err
            )

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    def says(self, words):
        eventually(lambda: words in self.stderr or self.process.poll() is not None)
        assert words in self.stderr
        return self

    def ends(self, status=0):
        assert self.process.wait(PATIENCE) == status, self.stderr
        assert "Traceback" not in self.stderr, self.stderr
        return self

    def stop(self, signal, status=0):
        self.process.send_signal(signal)
        return self.ends(status)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Commands(ExitStack):
    """Starts processes in a scratch folder, and kills those that a test leaves behind."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self._started = 0

    def spawn(self, *command, env=None):
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith("ALTEXT_") or k == "ALTEXT_CACHE"
        }
        self._started += 1
        running = Running(command, self.folder, inherited | (env or {}), f"process-{self._started}")
        self.callback(running.kill)
        return running

    def start(self, *arguments, env=None):
        return self.spawn(ALTEXT, *arguments, env=env)

    def run(self, *arguments, env=None):
        return self.start(*arguments, env=env).ends()

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def refusal(self, *arguments, env=None):
        """The one line that a user's mistake ends with."""
        ended = self.start(*arguments, env=env).ends(2)
        assert not ended.stdout
        return ended.stderr.splitlines()[-1]


class Project(ExitStack):
    def __init__(self, address, name, **login):
        super().__init__()
        self.options = BusOptions(bus=address, project=name, **login)
        self.flags = ("--bus", address, "--project", name)
        self.bus = self.connect()

    def connect(self):
        return self.enter_context(closing(open_bus(self.options, threading.Event())))

    def writer(self, name):
        return self.enter_context(closing(self.bus.writer(name)))

    def reader(self, topic, start=None):
        return self.enter_context(closing(self.bus.reader(topic, start)))

    def write(self, topic, *values, partition=0):
        encoded = [value if isinstance(value, bytes) else json.dumps(value).encode() for value in values]
        with closing(self.bus.writer("outsider")) as writer:
            self.bus.commit(
                Transaction(writer, [Outgoing(Topic(topic), partition, v) for v in encoded], b"{}")
            )

    def read(self, topic):
        return [json.loads(record.value) for record in self.bus.records(Topic(topic))]

    def holds(self, topic, count):
        """Wait for at least this many records."""
        return eventually(lambda: found if len(found := self.read(topic)) >= count else None)
