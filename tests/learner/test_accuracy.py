"""What the learner achieves on real reviews. The full figures are the benchmark's.

A rounding difference changes one query, and with it the rest of a run. So the margins allow for chance.
"""

import random

import numpy as np
import pytest

from altext.settings import LearnerSettings
from altext.simulation.replay import simulate
from altext.stream.learner import StreamLearner
from altext.stream.ledger import Ledger

NAMES = ("negative", "positive")


@pytest.fixture(scope="module")
def replay(encoder):
    def replay(rows, label_delay=0, label_noise=0.0, **options):
        predicted, asked = [], []

        def note(batch, decisions):
            asked.extend(len(predicted) + ask.row for ask in decisions.asks)
            predicted.extend(decisions.labels)

        settings = LearnerSettings(**{"close_read": 0} | options)
        answers = {"label_delay": label_delay, "label_noise": label_noise}
        return simulate(encoder, settings, rows, on_batch=note, **answers), predicted, asked

    return replay


def mean_accuracy(replay, rows, seeds, **options):
    orders = (random.Random(seed).sample(rows, len(rows)) for seed in range(seeds))
    return np.mean([replay(order, seed=seed, **options)[0].accuracy for seed, order in enumerate(orders)])


def accuracy_on(learner, rows):
    predicted = learner.decide([row.text for row in rows], [Ledger()] * len(rows)).labels
    return np.mean([guess == row.label for guess, row in zip(predicted, rows, strict=True)])


def test_a_thousand_reviews_and_a_hundred_labels(replay, imdb):
    assert mean_accuracy(replay, imdb[:1000], 40) >= 0.77  # One order is noisy by 1.5 points.
    assert mean_accuracy(replay, imdb[:1000], 3, close_read=0.25) >= 0.85


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_no_unpaid_label_has_any_effect(replay, imdb, close_read):
    rows = imdb[:400]
    _, predicted, asked = replay(rows, close_read=close_read)
    spoiled = [row if number in asked else row._replace(label="unpaid") for number, row in enumerate(rows)]
    assert replay(spoiled, close_read=close_read)[1:] == (predicted, asked)


def test_a_review_is_predicted_before_its_own_label_is_known(replay, imdb):
    rng = random.Random(0)
    report, _, _ = replay([row._replace(label=rng.choice(NAMES)) for row in imdb[:1500]], budget=1)
    assert report.labels > 1400
    assert abs(report.accuracy - 0.5) < 0.04


def test_choosing_labels_beats_chance(replay, imdb):
    chosen, by_chance = (
        mean_accuracy(replay, imdb[:8000], 3, budget=0.05, strategy=s) for s in ("default", "random")
    )
    assert chosen > by_chance + 0.005


def test_names_alone_classify(replay, imdb):
    report, _, asked = replay(imdb[:500], classes=NAMES, close_read=1, budget=0, warm_up=0)
    assert asked == []
    assert report.accuracy >= 0.87


def test_labels_overrule_misleading_names(replay, imdb):
    swapped = {"negative": "positive", "positive": "negative"}
    misled = mean_accuracy(replay, imdb[:3000], 4, classes=NAMES, class_descriptions=swapped)
    assert misled > mean_accuracy(replay, imdb[:3000], 4) - 0.025


def test_labels_beyond_the_window_still_teach(encoder, imdb):
    accuracy = {}
    for labels in (1000, 12_000):
        learner = StreamLearner(encoder, LearnerSettings(close_read=0))
        learner.state.add_answers([(row.text, row.label) for row in imdb[:labels]])
        learner.resume([row.text for row in imdb[:12_000]])
        accuracy[labels] = accuracy_on(learner, imdb[-3000:])
        assert learner.window_size == 1000
    assert accuracy[12_000] > max(0.885, accuracy[1000] + 0.015)


def test_a_rebuilt_learner_is_as_good_as_the_one_that_stopped(encoder, replay, imdb):
    losses = []
    for rows in (imdb[:8000], imdb[8000:16_000], imdb[16_000:24_000]):
        _, predicted, asked = replay(rows, budget=0.05)
        learner = StreamLearner(encoder, LearnerSettings(close_read=0))
        learner.state.add_answers(
            [(rows[number].text, rows[number].label) for number in asked if number < 7000]
        )
        learner.resume([row.text for row in rows[:7000]])
        running = np.mean([guess == row.label for guess, row in zip(predicted, rows, strict=True)][7000:])
        losses.append(running - accuracy_on(learner, rows[7000:]))
    assert np.mean(losses) < 0.005


def test_a_flood_of_one_text_does_not_harm_the_others(replay, imdb):
    rows = imdb[:3000]
    flooded = [each for row in rows for each in (row, imdb[-1], imdb[-1])]
    _, predicted, _ = replay(flooded, budget=0.1 / 3)
    accuracy = np.mean([guess == row.label for guess, row in zip(predicted[::3], rows, strict=True)])
    assert accuracy > replay(rows)[0].accuracy - 0.04


def test_answers_can_be_late_or_wrong(replay, imdb):
    _, predicted, _ = replay(imdb[:1000], label_delay=300)
    assert set(predicted[:300]) == {None}
    assert None not in predicted[330:]
    assert replay(imdb[:1000], label_noise=1.0)[0].final_accuracy < 0.3
