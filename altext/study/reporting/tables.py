"""A study's findings as CSV files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from altext.results.tables import table_file
from altext.study.reporting.summary import MEASURES, ArmSummary, Summary

Cells = dict[str, Any]


def write_tables(summary: Summary, folder: Path) -> None:
    for name, (columns, rows) in TABLES.items():
        with table_file(folder / name, columns) as table:
            for cells in rows(summary):
                table.add({key: float(f"{v:.6g}") if isinstance(v, float) else v for key, v in cells.items()})


def arm_figures(summary: Summary) -> Iterator[Cells]:
    for name, each in summary.arms.items():
        cells: Cells = {"arm": name, "seeds": len(each.runs), "labels": each.labels}
        for measure in MEASURES:
            cells[measure], cells[f"{measure}_margin"] = each.estimate(measure)
        yield cells | {"target": summary.target, "labels_to_target": each.median_need(summary.target)}


def _results(summary: Summary) -> Iterator[Cells]:
    for name, each in summary.arms.items():
        for number, (run, need) in enumerate(zip(each.runs, each.needs(summary.target), strict=True)):
            cells: Cells = {"arm": name, "seed": run.seed, **_choices(each), "labels": run.curve[-1].labels}
            cells |= {measure: float(values[number]) for measure, values in each.measures.items()}
            cells |= {"labels_to_target": need, "cpu_seconds": run.cpu_seconds}
            for rule, stop in run.stops.items():
                cells[f"{rule}: labels"] = stop and stop.labels
                cells[f"{rule}: accuracy"] = stop and stop.accuracy
            yield cells


def _choices(each: ArmSummary) -> Cells:
    setup = each.arm.setup
    components = {key: getattr(setup, key).use for key in ("representation", "classifier", "strategy")}
    given = {key: value for key, value in each.arm.choices.items() if not isinstance(value, dict)}
    return {"group": each.arm.group, **components, **given}


def _curves(summary: Summary) -> Iterator[Cells]:
    axis = "reviews" if summary.results.study.config.mode == "stream" else "round"
    for name, each in summary.arms.items():
        for run in each.runs:
            for number, (place, labels, accuracy) in enumerate(run.curve):
                cells = {"arm": name, "seed": run.seed, axis: number if axis == "round" else place}
                phase = {"phase": run.phases[number - 1]} if number and run.phases else {}
                yield cells | {"labels": labels, "accuracy": accuracy} | phase


def _tests(summary: Summary) -> Iterator[Cells]:
    for pooled, comparisons in ((False, summary.comparisons), (True, summary.pooled)):
        for name, baseline, measure, (difference, margin), p, p_holm in comparisons:
            cells: Cells = {"arm": name, "against": baseline, "measure": measure, "pooled": pooled}
            yield cells | {"difference": difference, "margin": margin, "p": p, "p_holm": p_holm}


def _queries(summary: Summary) -> Iterator[Cells]:
    for name, each in summary.arms.items():
        for run in each.runs:
            # The list of a whole pool says nothing, and is long.
            answers = run.answers if each.arm.setup.initial != "all" else []
            yield from ({"arm": name, "seed": run.seed, **answer._asdict()} for answer in answers)


TABLES = {
    "results.csv": (("arm", "seed"), _results),
    "summary.csv": (("arm",), arm_figures),
    "curves.csv": (("arm", "seed"), _curves),
    "tests.csv": (("arm", "against", "measure"), _tests),
    "queries.csv": (("arm", "seed", "step", "row", "label"), _queries),
}
