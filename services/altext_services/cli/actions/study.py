"""The work of the study command."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from altext.study.conduct import REPORT, conduct_study
from altext.study.config import bundled_studies, load_study
from altext.study.reporting.summary import Summary
from altext.study.reporting.tables import arm_figures
from altext.text.close import VectorCache
from altext.text.model import TextModel
from altext_services.cli.flags import Overrides, StudyFlags
from altext_services.cli.terminal import console, progress_bars, start_logging
from altext_services.project.encoders import shared_vectors

OUTPUT = Path("altext-studies")


def study(config: str | None, flags: StudyFlags) -> None:
    if config is None:
        _list_studies(flags.as_json)
    else:
        _conduct(config, flags.model_dump(include=set(Overrides.model_fields), exclude_none=True), flags)


def _list_studies(as_json: bool) -> None:
    titles = {name: load_study(str(path)).title for name, path in bundled_studies().items()}
    if as_json:
        print(json.dumps(titles))
        return
    for name, title in titles.items():
        print(f"{name:<16}{title}")


def _conduct(name: str, overrides: dict[str, Any], flags: StudyFlags) -> None:
    start_logging()
    study = load_study(name, overrides)
    if flags.only:
        study = study.only(flags.only)
    other_source = f"-{Path(flags.source).name.partition('.')[0]}" if flags.source else ""
    folder = flags.out or OUTPUT / f"{study.path.stem}{other_source}"
    # A researcher's own classes may lie beside the file that names them.
    sys.path.append(str(study.path.parent.resolve()))

    try:
        with progress_bars() as show:
            summary = conduct_study(
                study, folder, jobs=flags.jobs, fresh=flags.fresh, open_cache=_vectors, progress=show
            )
    except KeyboardInterrupt:
        console.print("Stopped before the end. The same command, without --fresh, goes on from here.")
        raise
    for note in summary.results.notes:
        console.print(note)
    _print(summary, folder, flags.as_json)


@cache
def _vectors(model: TextModel) -> VectorCache:
    """Each of a study's processes opens the cache once."""
    return shared_vectors(model)


def _print(summary: Summary, folder: Path, as_json: bool) -> None:

    arms, new_runs = list(arm_figures(summary)), summary.results.new_runs
    if as_json:
        print(json.dumps({"report": str(folder / REPORT), "new_runs": new_runs, "arms": arms}))
        return
    table = Table("arm", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for heading in ("labels", "accuracy", "area", "F1"):
        table.add_column(heading, justify="right", no_wrap=True)
    for arm in arms:
        margin = "" if arm["accuracy_margin"] is None else f" ±{arm['accuracy_margin']:.3f}"
        figures = f"{arm['accuracy']:.3f}{margin}", f"{arm['area']:.3f}", f"{arm['f1']:.3f}"
        table.add_row(arm["arm"], f"{arm['labels']:,.0f}", *figures)
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(
        table
    )
    print(f"\nReport: {folder / REPORT}")
