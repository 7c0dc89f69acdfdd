"""The lists that people go through: search hits, earlier labels, and the labels that the model doubts."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from altext.labels.state import ProjectState
from altext_services.project.index import Index
from altext_services.web.labeling.history import Annotation
from altext_services.web.labeling.label_writer import LabelWriter
from altext_services.web.shapes import Guess, Item, Items

# A filter that nearly nothing passes gives a short page and a place to go on from, not a long wait.
MOST_SCANNED = 1000


class DoubtedLabel(NamedTuple):
    key: str
    label: str
    guess: str
    probability: float


def search(
    label_writer: LabelWriter, index: Index, words: str, limit: int, before: int | None, *, unlabelled: bool
) -> Items:
    items: list[Item] = []
    size, scanned = limit + 1, 0
    while scanned < MOST_SCANNED:
        hits = index.texts.search(words, size, before)
        with label_writer.facts() as facts:
            for hit in hits:
                if len(items) == limit:
                    return Items(items=items, next=before)
                before = hit.number
                if not (unlabelled and hit.key in facts.state.labels):
                    items.append(_item(facts.state, hit.key, hit.text))
        if len(hits) < size:
            return Items(items=items)
        scanned, size = scanned + size, 4 * size
    return Items(items=items, next=before)


def earlier_labels(
    label_writer: LabelWriter,
    limit: int,
    before: int | None,
    *,
    annotator: str | None,
    label: str | None,
    skipped: bool,
) -> Items:
    """Newest first. Without an annotator, each text stands at its latest annotation."""
    items: list[Item] = []
    with label_writer.facts() as facts:
        state, history = facts.state, facts.history.latest(annotator, before)

    def is_wanted(annotation: Annotation) -> bool:
        standing = state.annotations(annotation.key)
        said = standing.get(annotator) if annotator else state.labels.get(annotation.key)
        if said is not None if skipped else label not in (None, said):
            return False
        stands = annotator in standing if annotator else list(standing)[-1:] == [annotation.annotator]
        return stands and bool(state.text(annotation.key))

    while True:
        # In parts, so that a long search holds nobody up.
        with label_writer.facts():
            if not (part := list(islice(history, MOST_SCANNED))):
                return Items(items=items)
            for annotation in filter(is_wanted, part):
                if len(items) == limit:
                    return Items(items=items, next=annotation.number + 1)
                items.append(_item(state, annotation.key, state.text(annotation.key), time=annotation.time))


def doubted_labels(label_writer: LabelWriter, doubts: Iterable[DoubtedLabel], limit: int) -> Items:
    """A label leaves the list once somebody has looked at it again, to change it or to say the same."""
    items: list[Item] = []
    with label_writer.facts() as facts:
        state = facts.state
        for doubt in doubts:
            # Correcting audits towards the model's opinion would flatter its accuracy.
            is_settled = doubt.key in facts.history.audits or facts.history.times_labelled[doubt.key] > 1
            if state.labels.get(doubt.key) == doubt.label and not is_settled and len(items) < limit:
                items.append(_item(state, doubt.key, state.text(doubt.key)))
                items[-1].guess = Guess(label=doubt.guess, probability=doubt.probability)
    return Items(items=items)


def _item(state: ProjectState, key: str, text: str, time: float | None = None) -> Item:
    return Item(id=key, text=text, label=state.labels.get(key), votes=dict(state.annotations(key)), time=time)
