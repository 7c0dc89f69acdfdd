"""Run a contender on a trial, or take the outcome from an earlier run of the same code on the same data."""

import hashlib
import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from altext_services.project.vector_cache import DiskVectorCache
from benchmarks import ours
from benchmarks.trial import WARM_UP, Outcome, Trial, save

ROOT = Path(__file__).parent.parent
WORK = ROOT / ".bench"
PEERS_PYTHON = ROOT / ".venv-peers/bin/python"
LEARNING = ("annotators", "labels", "model", "monitoring", "simulation", "stream", "text")


@cache
def vectors() -> DiskVectorCache:
    """Accuracy runs share the transformer's vectors. Timed runs never use them."""
    return DiskVectorCache(WORK / f"{ours.text_model().fingerprint}.db", capacity=10**7)


def outcome_of(name: str, trial: Trial, *, timed: bool = False) -> Outcome:
    """A timed run gets a process of its own, so that no contender finds its caches warm."""
    is_ours = name in ours.OURS
    # This peer's every run is charged the time that its vectors took.
    timed &= name != "sentence-transformers"
    content = json.dumps([_code_digest(is_ours), name, timed, vars(trial)]).encode()
    kept = WORK / f"{hashlib.sha256(content).hexdigest()[:24]}.json"
    if not kept.exists():
        WORK.mkdir(exist_ok=True)
        if is_ours and not timed:
            save(ours.run(name, trial, vectors()), kept)
        else:
            python, module = (
                (sys.executable if is_ours or name == "textbook" else PEERS_PYTHON),
                "ours" if is_ours else "peers",
            )
            with TemporaryDirectory() as folder:
                save(trial, file := Path(folder) / "trial.json")
                subprocess.run([python, "-m", f"benchmarks.{module}", name, file, kept], check=True, cwd=ROOT)
    outcome = Outcome(**json.loads(kept.read_bytes()))
    _check_cap(name, outcome, trial)
    return outcome


@cache
def _code_digest(is_ours: bool) -> str:
    patterns = ["benchmarks/peers.*", "altext/stream/pacing.py", "altext/simulation/textbook.py"]
    if is_ours:
        patterns = ["benchmarks/ours.py", "altext/[a-z]*.py"]
        patterns += [f"altext/{package}/**/*.py" for package in LEARNING]
    files = sorted(file for pattern in patterns for file in ROOT.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _check_cap(name: str, outcome: Outcome, trial: Trial) -> None:
    spent = 0
    for seen, queried in enumerate(outcome.queried, start=1):
        spent += queried
        if spent > WARM_UP + trial.budget * seen + 1e-6:
            raise SystemExit(f"{name} had bought {spent} labels after {seen} reviews, which breaks the cap.")
