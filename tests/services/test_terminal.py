"""The command among other programs."""

import os
import subprocess
import sys

import pytest

from tests.harness import ALTEXT


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_nobody_reads_ends_it_quietly(unbuffered):
    reading, writing = os.pipe()
    os.close(reading)
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    ended = subprocess.run([ALTEXT, "study"], stdout=writing, stderr=subprocess.PIPE, env=environment)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_the_default_learner_starts_without_scikit_learn():
    check = (
        "import sys; from altext.stream import learner, strategies; "
        "strategies.strategy_for(learner.LearnerSettings()); assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
