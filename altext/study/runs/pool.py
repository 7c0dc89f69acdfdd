"""One run over a pool: a first batch, then rounds of picking, answering, refitting and testing."""

import numpy as np

from altext.pool import first_batch
from altext.study.components import make_stopping_rules
from altext.study.runs.measures import confusion_matrix
from altext.study.runs.pool_models import ClassicModel, OurModel, PoolModel
from altext.study.runs.record import CurvePoint, Outcome
from altext.study.runs.trial import Trial
from altext.study.runs.voting import Panel
from altext.study.setup import PoolSetup

# Stopping rules watch the predictions for this many of the pool's reviews.
WATCHED = 1000


def run_pool(trial: Trial, setup: PoolSetup) -> Outcome:
    data, (train, test) = trial.data, trial.split
    # Apart, so that arms with one seed start from the same labels whatever else they draw.
    for_first, for_votes, for_watching = np.random.default_rng(trial.seed).spawn(3)
    model: PoolModel = OurModel(trial, setup) if setup.is_ours else ClassicModel(trial, setup)
    panel, rules = Panel(trial, setup, for_votes), make_stopping_rules(setup)
    watched = for_watching.permutation(len(train))[:WATCHED]

    initial = setup.initial_labels(len(train) + len(test), len(train))
    if setup.first_batch == "earliest" or initial == len(train):
        panel.start_with(np.arange(initial))
    else:
        features = model.features if setup.first_batch == "diverse" else np.empty((len(train), 0))
        panel.start_with(first_batch(setup.first_batch, features, initial, for_first, data.labels[train]))

    outcome = Outcome(curve=[], confusion=[], answers=[], stops=dict.fromkeys(rules))
    while True:
        model.learn(panel.labels)
        predicted, spent = model.predict_test(), len(panel.answers)
        outcome.curve.append(
            point := CurvePoint(spent, spent, float(np.mean(predicted == data.labels[test])))
        )
        if running := [name for name, stop in outcome.stops.items() if stop is None]:
            probabilities = model.probabilities(watched)
            outcome.stops |= {name: point for name in running if rules[name].stops(probabilities, spent)}
        phase = getattr(model.strategy, "phase", None)
        if len(outcome.curve) > setup.rounds or not panel.ask_round(model):
            break
        outcome.phases += [phase] if isinstance(phase, str) else []
    outcome.confusion = confusion_matrix(data.labels[test], predicted, len(data.classes)).tolist()
    outcome.answers = panel.answers
    return outcome
