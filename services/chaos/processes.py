"""A service as a process that can be killed, frozen and started again."""

import os
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path

from local_kafka.broker import free_port

ALTEXT = (str(Path(sys.executable).with_name("altext")),)
# Only there to end a hang.
PATIENCE = 300


class ChaosError(Exception):
    """A service hung or failed, so there is nothing to audit."""


def wait_until(condition: Callable[[], object], what: str, every: float = 0.1) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise ChaosError(f"Waited {PATIENCE} seconds in vain for {what}.")
        time.sleep(every)


class Service:
    _process: subprocess.Popen[bytes]

    def __init__(self, name: str, command: Sequence[str], folder: Path) -> None:
        self.name = name
        self.log = folder / f"{name}.log"
        self.environment = dict(os.environ)
        self._command = command
        self._thaw_at: float | None = None

    def start(self, *flags: str) -> None:
        self._port = free_port()
        with self.log.open("ab") as output:
            command = [*self._command, *flags, f"--metrics-port={self._port}"]
            self._process = subprocess.Popen(command, stdout=output, stderr=output, env=self.environment)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._thaw_at = None

    def stop(self) -> None:
        self._process.terminate()
        self.finish()

    def finish(self) -> None:
        wait_until(lambda: self._process.poll() is not None, f"the {self.name} to end")
        # A signal that comes before Python has started ends it outright.
        if self._process.returncode not in (0, 130, -signal.SIGTERM):
            raise ChaosError(f"The {self.name} failed: {self.log.read_text()[-2000:]}")

    def freeze(self, seconds: float) -> None:
        self._process.send_signal(signal.SIGSTOP)
        self._thaw_at = time.monotonic() + seconds

    @property
    def frozen(self) -> bool:
        return self._thaw_at is not None

    def tend(self) -> None:
        """Wake it when it is due. No fault is a reason for a service to end by itself."""
        if self._thaw_at is not None and time.monotonic() >= self._thaw_at:
            self._process.send_signal(signal.SIGCONT)
            self._thaw_at = None
        if self._process.poll() is not None:
            raise ChaosError(f"The {self.name} ended by itself: {self.log.read_text()[-2000:]}")

    def page(self, path: str) -> str | None:
        """What it serves there, or None unless it answers with success."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{self._port}{path}", timeout=5) as response:
                return str(response.read().decode())
        except OSError:
            return None

    def is_ready(self) -> bool:
        return not self.frozen and self.page("/readyz") is not None

    def metric(self, name: str) -> float | None:
        lines = (self.page("/metrics") or "").splitlines()
        return next((float(line.split()[1]) for line in lines if line.startswith(f"{name} ")), None)
