"""The one way from a project's state to a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from altext.arrays import Mask
from altext.labels.state import ProjectState
from altext.model.fitting import fit
from altext.model.model import Model
from altext.model.parameters import DEFAULTS, ModelParameters
from altext.model.training.old_labels import Example, new_names
from altext.model.training.sample import Sample
from altext.model.training.training_set import TrainingSet
from altext.settings import LearnerSettings
from altext.text.documents import Document, skim_documents
from altext.text.encoder import Encoder


class Trainer:
    """It keeps the texts that it has read, to save time. That has no say in what it chooses or fits."""

    def __init__(
        self, encoder: Encoder, settings: LearnerSettings, parameters: ModelParameters = DEFAULTS
    ) -> None:
        self.encoder, self.parameters, self._settings = encoder, parameters, settings
        self.window = settings.window
        self.sample = Sample(settings.close_read, parameters.sample)
        self._documents: dict[str, Document] = {}
        self._declared = tuple(dict.fromkeys(settings.classes))
        texts = [settings.class_descriptions.get(name, name.replace("_", " ")) for name in self._declared]
        self._names = skim_documents(encoder, texts) if len(texts) > 1 else []

    def resample(self, texts: Sequence[str]) -> None:
        """Let these reviews, oldest first, stand for the stream."""
        known = {each.text: each for each in self.sample.documents()}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known |= zip(new, skim_documents(self.encoder, new), strict=True)
        self.sample = Sample(self._settings.close_read, self.parameters.sample)
        self.sample.add([known[text] for text in texts])

    def resample_at_random(self, texts: Sequence[str], rng: np.random.Generator) -> None:
        """For texts that are no stream: data sets are often sorted by class."""
        self.resample(
            [texts[row] for row in rng.permutation(len(texts))[: self.parameters.sample.size].tolist()]
        )

    def expect_label(self, key: str, document: Document) -> None:
        """Spares reading a text again when its label comes."""
        self._documents[key] = document

    def classes(self, state: ProjectState) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self._declared, *state.labels.values()]))

    def model(self, state: ProjectState) -> Model:
        return Model(self.encoder, fit(self.training_set(state), self.encoder, self.parameters).classifier)

    def training_set(self, state: ProjectState) -> TrainingSet:
        p, close_read = self.parameters.labels, self._settings.close_read
        classes, standing = self.classes(state), state.labels
        ids = list(standing)
        if len(ids) > p.most:
            kept = latest_of_each_class(list(standing.values()), p.most, p.kept_of_each_class)
            ids = [ids[row] for row in np.flatnonzero(kept).tolist()]
        self._read(state, ids)
        numbers = {name: number for number, name in enumerate(classes)}
        examples = {key: (self._documents[key], numbers[standing[key]]) for key in ids}
        if state.drifts:
            examples = self._under_latest_concept(examples, state, len(classes))
        labels = [label for _, label in examples.values()]
        return TrainingSet(
            classes=classes,
            names=self._names if classes == self._declared else [],
            ids=list(examples),
            examples=[document for document, _ in examples.values()],
            labels=np.array(labels, int),
            in_window=(in_window := latest_of_each_class(labels, self.window, p.kept_of_each_class)),
            is_read=(in_window | latest_of_each_class(labels, p.most_read, p.kept_of_each_class))
            & (close_read > 0),
            predicted=self._predicted(state, list(examples)),
            sample=self.sample.documents(),
            read_sample=self.sample.to_read(),
            close_read=close_read,
        )

    def without_latest(self, training: TrainingSet, count: int) -> TrainingSet:
        """As it was before the latest `count` labels, to see what those have changed."""
        kept, labels = slice(len(training.ids) - count), training.labels[: len(training.ids) - count]
        return replace(
            training,
            ids=training.ids[kept],
            examples=training.examples[kept],
            labels=labels,
            in_window=latest_of_each_class(
                labels.tolist(), self.window, self.parameters.labels.kept_of_each_class
            ),
            is_read=training.is_read[kept],
            predicted={row: raw for row, raw in training.predicted.items() if row < len(labels)},
        )

    def _read(self, state: ProjectState, ids: Sequence[str]) -> None:
        known = self._documents
        new = [key for key in ids if key not in known or known[key].text != state.text(key)]
        known |= zip(new, skim_documents(self.encoder, list(map(state.text, new))), strict=True)
        self._documents = {key: known[key] for key in (*ids, *state.pending) if key in known}

    def _predicted(self, state: ProjectState, ids: Sequence[str]) -> dict[int, dict[str, float]]:
        """How an earlier concept's model fared says nothing about this one's, so it has no probabilities."""
        rows, standing = range(len(ids))[-self.parameters.calibration.latest :], state.queries.standing
        queries, drifts = ((row, standing.get(ids[row])) for row in rows), state.drifts
        return {
            row: query.raw if query.drifts == drifts else {}
            for row, query in queries
            if query and query.label
        }

    def _under_latest_concept(
        self, examples: dict[str, Example], state: ProjectState, classes: int
    ) -> dict[str, Example]:
        """At each drift the older labels are set aside, unless the newer ones bear them out."""
        timeline, held = state.timeline, dict[str, Example]()
        by_concept = groupby(sorted(examples, key=timeline.concept), timeline.concept)
        groups = {concept: list(keys) for concept, keys in by_concept}
        for concept in range(state.drifts + 1):
            keys = groups.get(concept, [])
            # Those that raised the alarm cannot speak fairly for the labels before it.
            later = [examples[key] for key in keys if timeline.came_after_alarm(key)]
            names = new_names(list(held.values()), later, classes, self.encoder.features, self.parameters)
            held = {key: (text, names[label]) for key, (text, label) in held.items()} if names else {}
            held |= {key: examples[key] for key in keys}
        return held


def latest_of_each_class(labels: Sequence[object], size: int, of_each_class: int) -> Mask:
    """The latest `size` labels, but with each class's latest few among them, if half that many hold them."""
    wanted = np.ones(len(labels), bool)
    if len(labels) > size:
        counts = Counter(labels)
        quota = min(of_each_class, max(1, size // (2 * len(counts))))
        owed = {label: min(count, quota) for label, count in counts.items()}
        free = size - sum(owed.values())
        for row in reversed(range(len(labels))):
            if owed[labels[row]]:
                owed[labels[row]] -= 1
            elif (free := free - 1) < 0:
                wanted[row] = False
    return wanted
