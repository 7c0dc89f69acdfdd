"""Opens SOURCE for a command, and says how it was read."""

import logging
from itertools import islice

from pydantic import BaseModel, JsonValue
from rich.console import Console
from rich.table import Table

from altext.sources import Source
from altext.sources.columns import listed
from altext.sources.seeds import Seeds
from altext_services.cli.flags import InspectFlags
from altext_services.cli.terminal import progress_bars
from altext_services.options import Settings

log = logging.getLogger(__name__)

EXAMPLES = 5
BAR_WIDTH = 30


def open_source(name: str, settings: Settings, *, follow: bool = False) -> tuple[Source, Seeds | None]:
    with progress_bars() as show:

        def progress(rows: int) -> None:
            show("Reading rows", rows, 0)

        source = Source(name, settings, classes=settings.classes, follow=follow, progress=progress)
    if not settings.seed_labels:
        return source, None
    seeds = Seeds(settings.seed_labels, settings, settings.classes or source.classes)
    seeds.check_classes(settings.classes, "--classes")
    source.unscored = seeds.text_ids
    return source, seeds


def announce(source: Source, seeds: Seeds | None = None) -> None:
    for each in (source, seeds.source) if seeds else (source,):
        roles = [f"{role} from {column!r}" for role, column in _roles(each).items() if column]
        log.info("Reading %s (%s): %s", each.name, each.table.format, ", ".join(roles))
        for note in _notes(each):
            log.warning("%s", note)
    for note in _order(source):
        log.warning("%s", note)
    if seeds:
        log.info("Starting from %d seed labels; reviews with the same text are not scored", len(seeds.labels))


def sum_up(source: Source) -> None:
    """What a pipe held is known only at its end."""
    for note in _skips(source) if source.live else ():
        log.warning("%s", note)


def _roles(source: Source) -> dict[str, str | None]:
    columns = source.columns
    return {"text": columns.text, "label": columns.label, "id": columns.id, "time": columns.time}


def _skips(source: Source) -> list[str]:
    return [
        f"Skipped {count:,} row(s) of {source.name}: {reason} "
        f"(the first at {source.table.unit} {source.first_skipped[reason]:,})"
        for reason, count in source.skipped.items()
    ]


def _order(source: Source) -> list[str]:
    note = f"{source.name} is sorted by label, so a learner meets one class at a time. Add --shuffle"
    return [note] * source.sorted_by_label


def _notes(source: Source) -> list[str]:
    notes = source.table.notes + _skips(source)
    if candidates := source.columns.label_candidates:
        notes.append(f"The label could be any of {listed(candidates)}. Choose one with --label-column")
    if source.unmapped:
        notes.append(f"--label-map leaves the rows with {listed(source.unmapped)} unlabelled")
    if source.labelled and (unlabelled := len(source) - source.labelled):
        notes.append(f"{unlabelled:,} of the {len(source):,} reviews in {source.name} have no label")
    return notes


class ExampleRow(BaseModel):
    text: str
    label: str | None
    meta: dict[str, JsonValue] | None


class Inspection(BaseModel):
    format: str
    rows: int
    skipped: int
    skipped_by_reason: dict[str, int]
    text_column: str
    label_column: str | None
    id_column: str | None
    time_column: str | None
    other_columns: list[str]
    classes: dict[str, int]
    unlabelled: int
    seed_labels: int
    notes: list[str]
    examples: list[ExampleRow]


def inspect(name: str, flags: InspectFlags) -> None:
    found = _inspection(name, flags.settings())
    if flags.as_json:
        print(found.model_dump_json(ensure_ascii=True))
    else:
        _print_inspection(found)


def _inspection(name: str, settings: Settings) -> Inspection:
    source, seeds = open_source(name, settings)
    source.unscored = ()
    columns = source.columns
    return Inspection(
        format=source.table.format,
        rows=len(source),
        skipped=source.skipped.total(),
        skipped_by_reason=source.skipped,
        text_column=columns.text,
        label_column=columns.label,
        id_column=columns.id,
        time_column=columns.time,
        other_columns=[column for column in columns.all if column not in _roles(source).values()],
        classes=source.classes,
        unlabelled=len(source) - source.labelled,
        seed_labels=len(seeds.labels) if seeds else 0,
        notes=_notes(source) + _order(source) + (_notes(seeds.source) if seeds else []),
        examples=[ExampleRow(text=r.text, label=r.label, meta=r.meta) for r in islice(source, EXAMPLES)],
    )


def _print_inspection(found: Inspection) -> None:
    facts = Table.grid(padding=(0, 2))
    for key, value in found.model_dump(exclude={"skipped_by_reason", "classes", "notes", "examples"}).items():
        words = (
            f"{value:,}" if isinstance(value, int) else listed(value) if isinstance(value, list) else value
        )
        facts.add_row(key.replace("_", " "), _one_line(words or "-"))

    balance = Table("class", "rows", "share", "", box=None, pad_edge=False)
    balance.columns[1].justify = balance.columns[2].justify = "right"
    for name, count in found.classes.items():
        bar = "#" * round(BAR_WIDTH * count / max(found.classes.values()))
        balance.add_row(_one_line(name), f"{count:,}", f"{count / sum(found.classes.values()):.1%}", bar)

    examples = Table("label", "text", box=None, pad_edge=False)
    for example in found.examples:
        examples.add_row(_one_line(example.label or "-"), _one_line(example.text))

    out = Console(markup=False, emoji=False, highlight=False)
    for part in (facts, balance if found.classes else None, examples, "\n".join(found.notes)):
        if part:
            out.print(part)
            out.print()


def _one_line(text: str, most: int = 300) -> str:
    """A review may hold codes that a terminal would obey."""
    plain = "".join(each if each.isprintable() else " " for each in text[:most])
    return " ".join(plain.split()) + "..." * (len(text) > most)
