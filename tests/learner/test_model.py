"""One model from one log: as good as the running learner's, as sure as it should be, and free of traces."""

import csv
import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from altext import Learner, Model, TextClassifier
from altext.arrays import unit_rows
from altext.labels.state import ProjectState
from altext.messages import Label, Query
from altext.model.fitting import fit
from altext.model.trainer import Trainer
from altext.settings import LearnerSettings
from altext.sources import read_source
from altext.sources.seeds import Seeds
from altext.sources.settings import SourceSettings
from altext.stream.learner import StreamLearner
from altext.stream.ledger import Ledger
from altext.text.encoder import TextEncoder
from altext.text.identity import text_id
from benchmarks.scores import calibration_error
from tests.reviews import labelled_reviews

NAMES = ("negative", "positive")
OTHER = {"good": "bad", "bad": "good", "negative": "positive", "positive": "negative"}


@pytest.fixture(scope="module")
def sentences():
    return [(row.text, row.label) for row in read_source("rotten-tomatoes", limit=2600)]


def fitted(encoder, labels, reviews=(), state=None, **chosen):
    state, trainer = state or ProjectState(), Trainer(encoder, LearnerSettings(**chosen))
    state.add_answers(list(labels))
    trainer.resample(list(reviews))
    return trainer.model(state)


def judged(model, rows):
    """Whether each prediction is right, and its confidence."""
    made = model.predict(text for text, _ in rows)
    return np.array(made.labels) == [label for _, label in rows], np.array([each.confidence for each in made])


def stream(learner, rows, answer=lambda label: label, log=None, batch=20):
    ledger = Ledger.opening(10)
    for start in range(0, len(rows), batch):
        part = rows[start : start + batch]
        for row, query in learner.decide([text for text, _ in part], [ledger] * len(part)).asks:
            learner.state.add_label(label := Label(id=query.id, label=answer(part[row][1])))
            if log is not None:
                log += [query, label]


def state_of(log):
    state = ProjectState()
    for message in log:
        (state.add_query if isinstance(message, Query) else state.add_label)(message)
    return state


@pytest.mark.parametrize("options", [{"close_read": 0, "window": 50}, {"classes": NAMES}])
def test_a_file_gives_back_the_very_same_model(encoder, imdb, sentences, tmp_path, options):
    rows = sentences if "classes" in options else [(row.text, row.label) for row in imdb[:1000]]
    model = fitted(encoder, rows[:100], (text for text, _ in rows[:900]), **options)
    texts = [text for text, _ in rows[900:1000]] + ["<br />"]
    model.save(tmp_path / "model.altext")
    loaded = Model.load(tmp_path / "model.altext")
    assert np.array_equal(loaded.probabilities(texts), model.probabilities(texts))
    assert np.allclose(model.probabilities(texts[:3]), model.probabilities(texts)[:3], atol=1e-5)
    assert loaded.labels == 100


def test_neither_a_cache_nor_earlier_fits_have_a_say(model, sentences):
    texts, cache, state = [text for text, _ in sentences[:160]], {}, ProjectState()
    used = Trainer(TextEncoder(model, cache), LearnerSettings(close_read=0.05))
    used.encoder.read_closely(texts[::-3])
    for labels in (10, 30):
        state.add_answers(sentences[labels - 20 : labels] or sentences[:labels])
        used.resample(texts[50 - labels : 5 * labels])
        made = used.model(state)
    fresh = fitted(TextEncoder(model), sentences[:30], texts[20:150], close_read=0.05)
    assert np.array_equal(made.probabilities(texts), fresh.probabilities(texts))


@pytest.mark.parametrize("labels", [[], [("Fine", "good")]])
def test_there_is_a_model_before_there_is_a_classifier(encoder, labels, tmp_path):
    fitted(encoder, labels).save(tmp_path / "model.altext")
    assert Model.load(tmp_path / "model.altext").predict(["Any text"]).labels == ["good" if labels else None]


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_a_wrong_label_is_the_one_that_the_model_most_doubts(encoder, close_read):
    (odd, *rows), state = labelled_reviews(40), ProjectState()
    state.add_answers([*rows, (odd[0], OTHER[odd[1]])])
    trainer = Trainer(encoder, LearnerSettings(close_read=close_read))
    trainer.resample([text for text, _ in labelled_reviews(120, seed=1)])
    training = trainer.training_set(state)
    assert training.ids[
        (fit(training, encoder).left_out() * training.targets).sum(axis=1).argmin()
    ] == text_id(odd[0])


def streamed(encoder, rows, **chosen):
    """The running learner's model after these rows, and the one that is taken away."""
    learner = StreamLearner(encoder, LearnerSettings(budget=0.12, **chosen))
    stream(learner, rows)
    return learner.model, fitted(encoder, [], (text for text, _ in rows), learner.state, **chosen)


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_the_model_that_is_taken_away_is_as_good_as_the_running_one(encoder, sentences, close_read):
    losses = []
    for start, reviews in product((0, 400, 800), (260, 760)):
        models = streamed(encoder, sentences[start : start + reviews], close_read=close_read)
        running, taken = (judged(model, sentences[1600:])[0].mean() for model in models)
        losses.append(running - taken)
    assert max(np.mean(losses[::2]), np.mean(losses[1::2])) < 0.015
    assert np.mean(losses) < 0.005


def orders(rows):
    """As in the benchmark, a calibration error is the mean of three orders."""
    return (random.Random(seed).sample(rows, len(rows)) for seed in range(3))


@pytest.mark.parametrize(("reviews", "most_error"), [(260, 0.1), (1600, 0.05)])
def test_its_confidence_holds_with_40_labels_and_with_200(encoder, sentences, reviews, most_error):
    runs = [judged(streamed(encoder, rows[:reviews])[1], rows[1600:]) for rows in orders(sentences)]
    assert np.mean([calibration_error(*run) for run in runs]) < most_error
    sure = np.concatenate([right[confidence >= 0.95] for right, confidence in runs])
    assert (~sure).sum() <= 0.07 * len(sure)


@pytest.mark.parametrize(("labels", "most_error"), [(40, 0.1), (200, 0.05)])
def test_seed_labels_alone_give_a_confidence_that_holds(encoder, sentences, labels, most_error):
    runs = [judged(fitted(encoder, rows[:labels]), rows[-1000:]) for rows in orders(sentences)]
    assert np.mean([calibration_error(*run) for run in runs]) < most_error


def test_with_many_classes_and_few_labels_it_claims_no_more_than_it_knows(encoder):
    things = [
        "card",
        "loan",
        "transfer",
        "refund",
        "fee",
        "account",
        "statement",
        "cheque",
        "pension",
        "mortgage",
    ]
    acts = ["lost", "late", "declined", "doubled", "missing", "frozen", "wrong"]
    rng = random.Random(0)

    def ticket():
        thing, act = rng.choice(things), rng.choice(acts)
        return (
            f"My {thing} is {act}, and so is the {rng.choice(things)}. Order {rng.random():.4f}",
            f"{thing} {act}",
        )

    rows = [ticket() for _ in range(1600)]
    model = fitted(encoder, rows[:300], (text for text, _ in rows[:1000]), close_read=0)
    right, confidence = judged(model, rows[1000:])
    assert len(model.classes) > 60
    assert confidence.mean() < right.mean() + 0.05
    assert model.predict(["banana"])[0].confidence < 0.5


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_it_is_no_surer_of_a_review_for_having_learned_from_it(encoder, sentences, close_read):
    halves, gains = (sentences[100:500], sentences[500:900]), []
    models = [fitted(encoder, sentences[:100], dict(half), close_read=close_read) for half in halves]
    for own, (knowing, other) in zip(halves, (models, models[::-1]), strict=True):
        gains.append(judged(knowing, own)[1].mean() - judged(other, own)[1].mean())
    assert abs(np.mean(gains)) < 0.015


def test_many_labels_that_are_sorted_by_class_teach_as_well_as_mixed_ones(encoder, sentences, tmp_path):
    mixed, unseen = sentences[:2200], sentences[2200:]
    with (tmp_path / "seeds.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *(ordered := sorted(mixed, key=lambda row: row[1]))])
    seeds = Seeds(file.name, SourceSettings(), ()).labels
    (learner := Learner(close_read=0)).teach(ordered)
    expected = judged(fitted(encoder, mixed, close_read=0), unseen)[0].mean()
    for model in (learner.model, fitted(encoder, seeds, close_read=0)):
        assert judged(model, unseen)[0].mean() > expected - 0.03


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_labels_that_say_nothing_leave_the_confidence_near_chance(encoder, sentences, close_read):
    rng, texts = random.Random(0), [text for text, _ in sentences[:400]]
    model = fitted(encoder, ((text, rng.choice(NAMES)) for text in texts[:200]), texts, close_read=close_read)
    assert judged(model, sentences[-300:])[1].mean() < 0.6


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_class_names_are_believed_only_in_a_language_that_the_model_reads(
    encoder, imdb, sentences, close_read
):
    words = [
        "aplikasi",
        "sangat",
        "bagus",
        "tidak",
        "bisa",
        "masuk",
        "tolong",
        "diperbaiki",
        "pengiriman",
        "lambat",
        "mantap",
        "kecewa",
    ]
    foreign = [" ".join(random.Random(number).sample(words, 6)) for number in range(200)]
    model = fitted(encoder, [], foreign, classes=NAMES, close_read=close_read)
    assert model.probabilities(foreign).max() < 0.6
    model = fitted(encoder, [], (text for text, _ in sentences[:400]), classes=NAMES, close_read=close_read)
    right, confidence = judged(model, sentences[-1000:])
    assert confidence.mean() > 0.65
    assert calibration_error(right, confidence) < 0.1


@pytest.mark.slow
def test_the_text_classifier_is_level_with_logistic_regression_on_the_same_vectors(encoder, sentences):
    (unseen, truths), gains = zip(*sentences[-1000:], strict=True), []
    for start in (0, 200, 400):
        texts, labels = zip(*sentences[start : start + 200], strict=True)
        known, new = encoder.read_closely(texts), encoder.read_closely(unseen)
        known, new = (unit_rows(each - known.mean(axis=0)) for each in (known, new))
        peer = LogisticRegression(C=10).fit(known, labels).score(new, truths)
        gains.append(TextClassifier(close_read=1).fit(texts, labels).score(unseen, truths) - peer)
    assert np.mean(gains) > -0.005


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    close_read=st.sampled_from([0, 0.25]),
    window=st.sampled_from([20, 1000]),
    wrong=st.sampled_from([OTHER.get, lambda label: "odd", lambda label: "good"]),
    corrects=st.booleans(),
)
def test_withdrawn_labels_leave_no_trace_in_a_running_learner(
    encoder, seed, close_read, window, wrong, corrects
):
    chosen = LearnerSettings(close_read=close_read, window=window, budget=0.3, seed=seed)
    rows = random.Random(seed).sample(labelled_reviews(320), 320)
    truths, learner, good, bad = dict(rows), StreamLearner(encoder, chosen), [], []
    stream(learner, rows[:160], log=good)
    stream(learner, rows[160:300], wrong, bad)
    learner.trainer.model(learner.state)
    while learner.catch_up():
        pass
    queries = bad[::2]
    after = [
        Label(id=each.id, label=truths[each.text]) if corrects else Label(id=each.id, retract=True)
        for each in queries
    ]
    for label in after:
        learner.state.add_label(label)

    restarted = StreamLearner(encoder, chosen, state_of([*good, *queries, *(after if corrects else [])]))
    restarted.resume([text for text, _ in rows[:300]])
    probes = [text for text, _ in rows[300:]]
    assert learner.model.classes == restarted.model.classes
    assert np.array_equal(learner.model.probabilities(probes), restarted.model.probabilities(probes))
    for each in learner, restarted:
        each.close_share = 0
    made, expected = (each.decide(probes, [Ledger() for _ in probes]) for each in (learner, restarted))
    assert np.array_equal(made.probabilities, expected.probabilities)


def test_a_drift_that_was_a_labelers_error_goes_with_their_labels(encoder, imdb):
    rows = [(row.text, row.label) for row in imdb[:5000]]
    learner, good, bad = StreamLearner(encoder, LearnerSettings(close_read=0)), [], []
    stream(learner, rows[:2000], log=good)
    stream(learner, rows[2000:4000], OTHER.get, bad)
    assert (learner.state.drifts, judged(learner.model, rows[4000:])[0].mean() < 0.3) == (1, True)
    for query in bad[::2]:
        learner.state.add_label(Label(id=query.id, retract=True))
    fresh = fitted(encoder, [], (text for text, _ in rows[:4000]), state_of(good), close_read=0)
    assert learner.state.drifts == 0
    assert np.array_equal(judged(learner.model, rows[4000:]), judged(fresh, rows[4000:]))
