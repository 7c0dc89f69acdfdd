"""One run along a stream: each review is predicted, and only then may its label be asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from skactiveml.base import SkactivemlClassifier
from skactiveml.classifier import SklearnClassifier
from sklearn.base import clone

from altext.arrays import Ints
from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.pool.rows import readable_by
from altext.simulation.replay import simulate
from altext.stream.learner import Decisions
from altext.stream.strategies.adapter import with_known_arguments
from altext.study.components import learner_settings, make_classifier, make_stream_strategy
from altext.study.runs.measures import confusion_matrix
from altext.study.runs.record import Answer, CurvePoint, Outcome
from altext.study.runs.trial import Trial
from altext.study.setup import StreamSetup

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

    model, vectors = trial.text_model(settings.model)
    simulate(model, settings, reviews[initial:], on_batch=note, vectors=vectors, state=state)
    return trial.numbers(labels), sorted(asked)


def _textbook(trial: Trial, setup: StreamSetup, rows: Ints, initial: int) -> tuple[Ints, list[int]]:
    """scikit-activeml's loop. Only the strategy's own soft budget limits what it asks."""
    features, truths = trial.features(setup.representation).train, trial.data.labels[rows]
    classes = len(trial.data.classes)
    unfitted = make_classifier(setup.classifier, classes, trial.seed)
    if not isinstance(unfitted, SkactivemlClassifier):
        unfitted = SklearnClassifier(unfitted, classes=range(classes), random_state=trial.seed)
    strategy = make_stream_strategy(setup, classes, trial.seed)
    query, update = with_known_arguments(strategy.query), with_known_arguments(strategy.update)

    labelled, fitted_on, predicted = list(range(initial)), None, []
    for place in range(initial, len(rows)):
        window = [each for each in labelled[-setup.window :] if each >= place - setup.window]
        # Unlabelled reviews hold places in the window but cast no votes, so most refits would change nothing.
        if window != fitted_on:
            # scikit-activeml cannot take an empty window, but it can take one unlabelled review.
            X = readable_by(unfitted, features[window or [place]])
            y = truths[window].astype(float) if window else np.array([np.nan])
            classifier, fitted_on = clone(unfitted).fit(X, y), window
        review = readable_by(unfitted, features[[place]])
        predicted.append(int(classifier.predict(review)[0]))
        picked, utilities = query(candidates=review, clf=classifier, X=X, y=y, return_utilities=True)
        update(candidates=review, queried_indices=picked, budget_manager_param_dict={"utilities": utilities})
        if len(picked):
            labelled.append(place)
    return np.array(predicted), labelled[initial:]
