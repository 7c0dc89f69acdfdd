"""Runs what a study still lacks. Each finished run is a file, so a stopped study goes on where it was."""

import hashlib
import inspect
import json
import platform
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from altext.errors import AltextError
from altext.results.replacing import replacing
from altext.study.components import check, imported_classes, text_models
from altext.study.config import Arm, Study
from altext.study.data import Dataset, read_dataset
from altext.study.runs.pool import run_pool
from altext.study.runs.record import Run
from altext.study.runs.stream import run_stream
from altext.study.runs.trial import OpenCache, Trial
from altext.study.setup import PoolSetup, Setup, StreamSetup
from altext.text.download import Progress
from altext.text.model import load_text_model

LIBRARIES = (
    *("altext", "numpy", "scipy", "scikit-learn", "scikit-activeml"),
    *("ctranslate2", "tokenizers", "simplemma"),
)


@dataclass(frozen=True)
class Results:
    study: Study
    data: Dataset
    runs: dict[str, list[Run]]
    """For each arm's name, in the order of the seeds."""
    notes: tuple[str, ...]
    new_runs: int


class _Run(NamedTuple):
    arm: Arm
    seed: int
    versions: dict[str, str]


def run_study(
    study: Study,
    folder: Path,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    open_cache: OpenCache | None = None,
    progress: Progress = lambda step, done, total: None,
) -> Results:
    """Runs are kept in `folder`, and those found there are used again unless `fresh`.

    `jobs` is the number of processes, by default one for each core. It does not change the results.
    """
    for arm in study.arms:
        _blaming(f"The arm {arm.name!r} cannot run", check, arm.setup)
    study, data, notes = _with_data(study, lambda rows: progress("Reading rows", rows, 0))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AltextError(f"Cannot make the folder {folder}: {error.strerror}.") from None

    libraries = {"python": platform.python_version()} | {name: metadata.version(name) for name in LIBRARIES}
    versions = {arm.name: libraries | _own_code(arm.setup) for arm in study.arms}
    # Seed by seed, so that a faulty arm shows early; and like with like, so that features are made once.
    arms = sorted(study.arms, key=lambda arm: repr((arm.setup.division, arm.setup.representation)))
    wanted = [_Run(arm, seed, versions[arm.name]) for seed in range(study.config.seeds) for arm in arms]
    paths = [folder / f"{_key(job, data)}.json" for job in wanted]
    found = {path: None if fresh else _read(path) for path in paths}
    missing = {path: job for path, job in zip(paths, wanted, strict=True) if found[path] is None}

    for name in {name for job in missing.values() for name in text_models(job.arm.setup)}:
        load_text_model(name, progress=progress)
    workers = Parallel(
        min(jobs or cpu_count(), len(missing) or 1), return_as="generator_unordered", batch_size=1
    )
    tasks = (delayed(_run)(job, data, open_cache, path) for path, job in missing.items())
    progress("Runs", len(found) - len(missing), len(found))
    try:
        for done, (path, run) in enumerate(workers(tasks), len(found) - len(missing) + 1):
            found[path] = run
            progress("Runs", done, len(found))
    except TerminatedWorkerError:
        raise AltextError(
            "A worker was killed, perhaps for lack of memory. The finished runs are kept: try fewer --jobs."
        ) from None

    runs: dict[str, list[Run]] = {arm.name: [] for arm in study.arms}
    for path, job in zip(paths, wanted, strict=True):
        runs[job.arm.name] += filter(None, [found[path]])
    return Results(study, data, runs, notes, len(missing))


def _with_data(study: Study, progress: Callable[[int], None]) -> tuple[Study, Dataset, tuple[str, ...]]:
    config, timed = study.config, [arm for arm in study.arms if arm.setup.order == "time"]
    if config.source is None:
        raise AltextError(f"{study.path.name} names no source. Give one with --source.")
    data = read_dataset(config.source, config.data, timed=bool(timed), progress=progress)
    if config.positive not in (None, *data.classes):
        raise AltextError(f"positive is {config.positive!r}, but the classes are: {', '.join(data.classes)}.")
    if not timed or data.times is not None:
        return study, data, data.notes
    if len(timed) == len(study.arms):
        raise AltextError(f"{data.name} has no column of times to order by. Name it with --time-column.")
    others = tuple(arm for arm in study.arms if arm.setup.order != "time")
    note = f"Left out: {len(timed)} arm(s) in time order, because {data.name} has no column of times."
    return replace(study, arms=others), data, (*data.notes, note)


def _own_code(setup: Setup) -> dict[str, str]:
    """A digest of each file that a class was imported from, so that an edit there is not missed."""
    files = {path: Path(inspect.getfile(kind)) for path, kind in imported_classes(setup).items()}
    return {path: hashlib.sha256(file.read_bytes()).hexdigest()[:12] for path, file in files.items()}


def _key(job: _Run, data: Dataset) -> str:
    facts = [data.digest, job.arm.setup.model_dump(mode="json"), job.seed, job.versions]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:20]


def _read(path: Path) -> Run | None:
    try:
        return Run.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None


def _run(job: _Run, data: Dataset, open_cache: OpenCache | None, path: Path) -> tuple[Path, Run]:
    setup, started = job.arm.setup, time.process_time()
    assert isinstance(setup, PoolSetup | StreamSetup)
    trial = Trial(data, setup.division, job.seed, open_cache)
    # One thread each, or results would depend on the number of cores.
    with threadpool_limits(1), warnings.catch_warnings():
        # Every early round has too few labels for some classifier's liking.
        warnings.simplefilter("ignore")
        mode = run_pool if isinstance(setup, PoolSetup) else run_stream
        outcome = _blaming(f"The arm {job.arm.name!r} failed with seed {job.seed}", mode, trial, setup)
    run = Run(
        **dict(outcome),
        data=data.digest,
        setup=setup.model_dump(mode="json"),
        seed=job.seed,
        versions=job.versions,
        cpu_seconds=time.process_time() - started,
    )
    with replacing(path) as file:
        file.write(run.model_dump_json().encode())
    return path, run


def _blaming(failure: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """An arm puts together classes of the user's choice, which may raise anything."""
    try:
        return function(*arguments)
    except AltextError as error:
        raise AltextError(f"{failure}: {str(error).removesuffix('.')}.") from None
    except Exception as error:
        frame, words = traceback.extract_tb(error.__traceback__)[-1], " ".join(str(error).split())
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise AltextError(f"{failure}: {type(error).__name__}: {words:.500} ({place})") from None
