"""A whole study, from its file to its folder of findings."""

from pathlib import Path

from altext.results.replacing import refuse_inputs, replacing
from altext.study.config import Study
from altext.study.reporting.animation import animate_dual
from altext.study.reporting.report import write_report
from altext.study.reporting.summary import Summary
from altext.study.reporting.tables import TABLES, write_tables
from altext.study.runs.runner import run_study
from altext.study.runs.trial import OpenCache
from altext.text.download import Progress

REPORT, ANIMATION, RUNS = "report.html", "dual.gif", "runs"


def conduct_study(
    study: Study,
    folder: Path,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    open_cache: OpenCache | None = None,
    progress: Progress = lambda step, done, total: None,
) -> Summary:
    """Run what `folder` does not hold yet, and write the tables and the report there."""
    for name in (REPORT, *TABLES):
        refuse_inputs(folder / name, [study.config.source, study.path])
    summary = Summary(
        run_study(study, folder / RUNS, jobs=jobs, fresh=fresh, open_cache=open_cache, progress=progress)
    )
    write_tables(summary, folder)
    animation = animate_dual(study.config.animation, progress) if study.config.animation else None
    if animation:
        with replacing(folder / ANIMATION) as file:
            file.write(animation.gif)
    write_report(summary, folder / REPORT, animation)
    return summary
