"""A study's findings as one HTML file, which needs no other file, no network and no script."""

import base64
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from altext.results.replacing import replacing
from altext.study.reporting.animation import Animation
from altext.study.reporting.charts import gains, learning_curves
from altext.study.reporting.summary import MEASURES, ArmSummary, Comparison, Summary

LEVEL = 0.05
# With more classes than this, a list of the commonest mistakes stands in for the matrix.
LARGEST_MATRIX, MISTAKES = 12, 8
HEADINGS = {measure: measure.capitalize() for measure in MEASURES}


class Mistake(NamedTuple):
    truth: str
    predicted: str
    times: int


def write_report(summary: Summary, path: Path, animation: Animation | None = None) -> None:
    pages = Environment(
        loader=PackageLoader("altext.study.reporting", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"embedded": _embedded, "p_value": _p_value, "count": lambda n: f"{n:,.0f}"}
    results, arms = summary.results, list(summary.arms.values())
    runs = [run for each in arms for run in each.runs]
    page = pages.get_template("report.html").render(
        summary=summary,
        study=results.study,
        config=results.study.config,
        data=results.data,
        notes=results.notes,
        arms=arms,
        groups=[(name, list(members)) for name, members in groupby(arms, lambda each: each.arm.group)],
        class_sizes=dict(zip(results.data.classes, np.bincount(results.data.labels).tolist(), strict=True)),
        headings=HEADINGS,
        level=LEVEL,
        curves=learning_curves(summary),
        gains=gains(summary),
        comparisons=_by_name(summary.comparisons),
        pooled=_by_name(summary.pooled),
        stopping=[each for each in arms if each.runs[0].stops],
        switches={each.arm.name: _switches(each) for each in arms if each.runs[0].phases},
        as_matrix=len(results.data.classes) <= LARGEST_MATRIX,
        mistakes=lambda each: _mistakes(each, results.data.classes),
        animation=animation,
        versions={name: version for run in runs for name, version in run.versions.items()},
        cpu_seconds=sum(run.cpu_seconds for run in runs),
    )
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _embedded(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _p_value(p: float | None) -> str:
    return "n/a" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _by_name(comparisons: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    rows: dict[str, list[Comparison]] = {}
    for comparison in comparisons:
        rows.setdefault(comparison.name, []).append(comparison)
    return rows


def _switches(each: ArmSummary) -> list[int | None]:
    """For each seed, the first round after the first phase."""
    return [
        next((number for number, phase in enumerate(run.phases, 1) if phase != run.phases[0]), None)
        for run in each.runs
    ]


def _mistakes(each: ArmSummary, classes: Sequence[str]) -> list[Mistake]:
    wrong, names = each.confusion, [*classes, "no prediction"]
    np.fill_diagonal(wrong, 0)
    rows, columns = np.unravel_index(np.argsort(-wrong, axis=None, kind="stable")[:MISTAKES], wrong.shape)
    cells = zip(rows.tolist(), columns.tolist(), strict=True)
    return [Mistake(names[row], names[column], n) for row, column in cells if (n := int(wrong[row, column]))]
