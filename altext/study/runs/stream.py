"""One run along a stream: each review is predicted, and only then may its label be asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from skactiveml.base import SkactivemlClassifier
from skactiveml.classifier import SklearnClassifier

from altext.arrays import Ints
from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.simulation.replay import simulate
from altext.simulation.textbook import TextbookLoop
from altext.stream.learner import Decisions
from altext.study.components import learner_settings, make_classifier, make_stream_strategy
from altext.study.runs.measures import confusion_matrix
from altext.study.runs.record import Answer, CurvePoint, Outcome
from altext.study.runs.trial import Trial
from altext.study.setup import StreamSetup
from altext.text.encoder import TextEncoder

CURVE_POINTS = 200


class _Review(NamedTuple):
    text: str
    label: str | None


def run_stream(trial: Trial, setup: StreamSetup) -> Outcome:
    data, rows = trial.data, trial.split.train[: setup.reviews]
    initial = setup.initial_labels(len(data.texts), len(rows))
    if initial == len(rows):
        raise AltextError(f"the initial labels take all {len(rows)} reviews of the stream")
    truths = data.labels[rows]
    predicted, asked = (_ours if setup.is_ours else _textbook)(trial, setup, rows, initial)

    accuracy = gaussian_filter1d((predicted == truths[initial:]).astype(float), setup.smoothing)
    places = np.unique(np.linspace(initial, len(rows) - 1, CURVE_POINTS).round().astype(int))
    spent = initial + np.searchsorted(asked, places, side="right")
    curve = zip((places + 1).tolist(), spent.tolist(), accuracy[places - initial].tolist(), strict=True)
    answers = [
        Answer(
            0 if place < initial else place + 1, int(data.places[rows[place]]), data.classes[truths[place]]
        )
        for place in [*range(initial), *asked]
    ]
    confusion = confusion_matrix(truths[initial:], predicted, len(data.classes))
    return Outcome(
        curve=[CurvePoint(*point) for point in curve], confusion=confusion.tolist(), answers=answers
    )


def _ours(trial: Trial, setup: StreamSetup, rows: Ints, initial: int) -> tuple[Ints, list[int]]:
    """The learner that the services run, under its cap."""
    data, settings = trial.data, learner_settings(setup, trial.seed)
    reviews = [_Review(data.texts[row], data.classes[data.labels[row]]) for row in rows.tolist()]
    state = ProjectState(settings.classes)
    state.add_answers([(review.text, review.label) for review in reviews[:initial]])
    labels: list[str | None] = []
    asked: list[int] = []

    def note(_: Sequence[_Review], decisions: Decisions) -> None:
        asked.extend(initial + len(labels) + ask.row for ask in decisions.asks)
        labels.extend(decisions.labels)

    encoder = TextEncoder(*trial.text_model(settings.model))
    simulate(encoder, settings, reviews[initial:], on_batch=note, state=state)
    return trial.numbers(labels), sorted(asked)


def _textbook(trial: Trial, setup: StreamSetup, rows: Ints, initial: int) -> tuple[Ints, list[int]]:
    features, truths = trial.features(setup.representation).train, trial.data.labels[rows]
    classes = len(trial.data.classes)
    unfitted = make_classifier(setup.classifier, classes, trial.seed)
    if not isinstance(unfitted, SkactivemlClassifier):
        unfitted = SklearnClassifier(unfitted, classes=range(classes), random_state=trial.seed)
    strategy = make_stream_strategy(setup, classes, trial.seed)

    loop, predicted = TextbookLoop(unfitted, strategy, features, setup.window), []
    loop.labels.update(enumerate(truths[:initial].tolist()))
    for place in range(initial, len(rows)):
        classifier, review, wanted = loop.step(place)
        predicted.append(int(classifier.predict(review)[0]))
        if wanted:
            loop.labels[place] = truths[place]
    return np.array(predicted), list(loop.labels)[initial:]
