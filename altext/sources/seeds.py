"""Labels that the user already has."""

from collections.abc import Collection
from pathlib import Path

from altext.errors import AltextError
from altext.settings import LearnerSettings
from altext.sources.formulas import EXPORT_MARK
from altext.sources.labels import Classes, LabelMap, check_classes
from altext.sources.settings import SourceSettings
from altext.sources.source import Source
from altext.text.identity import mixed_if_over, text_id

BY_MODEL = "model"
BY_PERSON = "person"


class Seeds:
    """The labelled rows of a file. Of exported predictions, only those that a person labelled count."""

    def __init__(self, name: str, settings: SourceSettings, classes: Collection[str]) -> None:
        """`settings` are those of the main source, and labels are spelled as `classes` has them."""
        if name == "-" or Path(name).is_fifo():
            raise AltextError("--seed-labels needs a file, not a pipe.")
        try:
            self.source = _read(name, settings, classes)
        except AltextError as error:
            raise AltextError(f"--seed-labels: {error}".replace("--encoding", "--seed-encoding")) from None
        latest = {
            text_id(row.text): (row.text, row.label)
            for row in self.source
            if row.label is not None and (row.meta or {}).get(EXPORT_MARK) != BY_MODEL
        }
        if not latest:
            raise AltextError(f"--seed-labels: {name} holds no labels. It needs the columns text and label.")
        self.text_ids = latest.keys()
        self.labels = mixed_if_over(LearnerSettings().window, list(latest.values()))
        """Each text once, with the last label that the file gives it."""

    def spell_like(self, classes: Collection[str]) -> None:
        spelled = Classes(None, classes, verbatim=True)
        self.labels = [(text, spelled[label] or label) for text, label in self.labels]

    def check_classes(self, allowed: Collection[str], origin: str) -> None:
        check_classes(self.source.name, {label for _, label in self.labels}, allowed, origin)


def _read(name: str, settings: SourceSettings, classes: Collection[str]) -> Source:
    """The file may be an export, or a part of the main source that needs the same flags."""
    plain = SourceSettings(encoding=settings.seed_encoding)
    alike = plain.model_copy(update=settings.model_dump(include={"text_column", "label_column"}))
    try:
        source = Source(name, plain, classes=classes)
    except AltextError:
        if alike == plain:
            raise
        source = Source(name, alike, classes=classes)
    if EXPORT_MARK in source.columns.all:
        return source
    changes = {}
    for flag in ("text_column", "label_column"):
        if (wanted := getattr(settings, flag)) and source.columns.named(wanted):
            changes[flag] = wanted
    if settings.label_map and not source.classes.keys() <= LabelMap(settings.label_map).classes:
        changes["label_map"] = settings.label_map
    return Source(name, source.settings.model_copy(update=changes), classes=classes) if changes else source
