import json
import os
import shutil
import subprocess

import pytest

from tests.harness import ROOT


@pytest.fixture(scope="session")
def compose_config():
    """The compose file as Compose itself reads it, given these variables. No container engine is needed."""
    candidates = [
        command for command in (["docker", "compose"], ["docker-compose"]) if shutil.which(command[0])
    ]
    working = [c for c in candidates if not subprocess.run([*c, "version"], capture_output=True).returncode]
    if not working:
        pytest.skip("Docker Compose is not installed")

    def config(**variables):
        command = [*working[0], "--env-file", os.devnull, "config", "--format", "json"]
        env = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return config
