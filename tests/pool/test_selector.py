"""Picking reviews with our own model and no bus."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.messages import Label
from altext.model.trainer import Trainer
from altext.pool import STRATEGIES, selector
from altext.pool.duplicates import NEARNESS, sketches, without_near_duplicates
from altext.pool.ending import Ending
from altext.pool.rounds import PoolRounds
from altext.pool.selector import Selector, Taken
from altext.pool.shortlist import Offer, Shortlist, in_parts
from altext.settings import LearnerSettings
from altext.sources import read_source
from altext.text.encoder import TextEncoder
from altext.text.identity import text_id
from tests.reviews import labelled_reviews

SKIMMING = LearnerSettings(close_read=0)
SENTENCE = "The waiter brought the soup late, and then he forgot about our bread entirely."


@pytest.fixture(scope="module")
def sentences():
    rows = list(read_source("rotten-tomatoes", limit=1200))
    return [row.text for row in rows], [row.label for row in rows]


def offers(texts):
    return [Offer(str(row), text) for row, text in enumerate(texts)]


def taught(model, texts, pairs):
    state = ProjectState()
    state.add_answers(list(pairs))
    trainer = Trainer(TextEncoder(model), SKIMMING)
    trainer.resample(texts)
    return trainer.model(state), state


@pytest.mark.parametrize("name", [*STRATEGIES, "skactiveml.pool:ProbabilisticAL", "skactiveml.pool:Falcun"])
def test_rounds_ask_about_every_text_once_and_then_run_dry(model, sentences, name):
    texts, labels = (each[:40] for each in sentences)
    noise = ["", "  ", "<br />", texts[0].upper(), f" {texts[1]} "]
    rounds, batches = PoolRounds(model, SKIMMING, texts + noise, name), []
    truth = {text_id(text): label for text, label in zip(texts, labels, strict=True)}
    for size in (1, 14, 15, 15, 15):
        rows = rounds.pick(size)
        batches.append([text_id((texts + noise)[row]) for row in rows])
        # The last of each batch is left pending.
        rounds.teach({row: truth[key] for row, key in list(zip(rows, batches[-1], strict=True))[:-1]})
    assert list(map(len, batches)) == [1, 14, 15, 10, 0]
    assert sorted(key for batch in batches for key in batch) == sorted(truth)


def test_an_empty_pool_gives_no_picks(model):
    assert PoolRounds(model, LearnerSettings(), []).pick(5) == []


def test_with_one_class_labelled_the_default_goes_looking_for_another(model, sentences):
    meals = [
        f"We had {dish} for {meal}." for dish in ("soup", "rice", "fish") for meal in ("lunch", "dinner")
    ]
    texts = [*sentences[0][:150], *meals]
    rounds = PoolRounds(model, SKIMMING, texts)
    rounds.teach(dict.fromkeys(range(60), "film"))
    assert max(rounds.pick(3)) >= 150


def test_a_short_shortlist_still_holds_the_most_doubtful_of_the_whole_pool(model, sentences, monkeypatch):
    monkeypatch.setattr(selector, "SHORTLIST", 30)
    texts, labels = sentences
    predictor, state = taught(model, texts, zip(texts[:60], labels, strict=False))
    queries = Selector("margin").pick(predictor, Taken.of(state), iter(offers(texts)), 10)
    expected = predictor.probabilities(texts)
    doubtful = 60 + np.abs(expected[60:, 0] - 0.5).argsort()[:10]
    assert [int(query.review) for query in queries] == doubtful.tolist()
    for query in queries:
        assert list(query.probabilities.values()) == pytest.approx(expected[int(query.review)], abs=1e-4)
        assert (query.reason, query.expires, query.id) == ("pool", None, text_id(query.text))


@pytest.mark.parametrize("labelled", [0, 60])
def test_a_flood_of_near_duplicates_takes_one_place_at_most(model, sentences, monkeypatch, labelled):
    monkeypatch.setattr(selector, "SHORTLIST", 100)
    texts, labels = sentences
    predictor, state = taught(model, texts, zip(texts[:labelled], labels, strict=False))
    long = [text for text in texts[60:] if len(text) > 150]
    doubt = np.abs(predictor.probabilities([f"{text} (0)" for text in long])[:, :1] - 0.5).sum(axis=1)
    flood = [f"{long[doubt.argmin()]}{'!' * (n % 4)} ({n})" for n in range(1500)]
    reviews = offers(flood + texts[:300])

    def copies(name):
        queries = Selector(name, first="random").pick(predictor, Taken.of(state), reviews, 20)
        assert len(queries) == 20
        return sum(int(query.review) < len(flood) for query in queries)

    assert copies("margin") > 10
    assert copies("default") <= 1


@pytest.mark.parametrize(
    ("first", "second", "near"),
    [
        (SENTENCE, SENTENCE.upper().replace(",", " -") + "!!!", True),
        (SENTENCE, SENTENCE.replace("bread", "rolls"), True),
        (SENTENCE, SENTENCE.replace("brought", "brougth"), True),
        (SENTENCE, f"RT @ann: {SENTENCE}<br />", True),
        (SENTENCE, "The waiter brought the wine at once, and we had a lovely evening there.", False),
        ("Good", "good!", True),
        ("Good", "Bad", False),
        ("这家餐厅的菜很好吃服务也非常周到", "这家餐厅的菜很好吃服务也非常周到啊", True),
        ("这家餐厅的菜很好吃,服务也非常周到", "手机用了两天就坏了,客服也不理人", False),
        ("👍👍", "😡😡", False),
        ("...", "???", False),
    ],
)
def test_what_counts_as_a_near_duplicate(first, second, near):
    one, other = sketches([first, second])
    assert (one @ other >= NEARNESS) == near


def test_long_reviews_are_not_near_duplicates_for_their_length(sentences):
    texts = sentences[0]
    rows = sketches([" ".join(texts[start : start + 200]) for start in range(0, 1200, 200)] + texts[:500])
    assert (rows @ rows.T >= NEARNESS).sum() == len(rows)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.floats(0, 6), st.booleans()), max_size=20))
def test_each_sketch_is_kept_unless_an_earlier_one_that_was_kept_is_near(rows):
    points = np.array([[np.cos(angle), np.sin(angle)] for angle, _ in rows]).reshape(-1, 2)
    near, settled, expected = points @ points.T >= NEARNESS, np.zeros(len(rows), bool), []
    for row, (_, wish) in enumerate(rows):
        settled[row] = wish and not near[row, settled].any()
        expected += [row] * (not near[row, expected].any())
    assert without_near_duplicates(points, settled).tolist() == expected


@settings(max_examples=40)
@given(st.lists(st.integers(0, 1500), max_size=80), st.integers(1, 10), st.integers(1, 20))
def test_a_shortlist_is_the_best_of_the_wanted_texts_in_any_order(numbers, size, step):
    shortlist = Shortlist(size, lambda key: key != text_id("0"))
    for start in range(0, len(numbers), step):
        part = numbers[start : start + step]
        shortlist.offer(offers(map(str, part)), np.array(part, float))
        assert len(shortlist._entries) < 1.5 * size
    assert [int(each.text) for each in shortlist.entries()] == sorted(set(numbers) - {0})[::-1][:size]


def test_long_reviews_are_read_a_few_at_a_time():
    assert max(map(len, in_parts(offers(["long " * 20_000] * 100)))) <= 21


def test_texts_that_were_skipped_seeded_or_have_expired_are_not_asked_about(model, sentences):
    texts, picker = sentences[0][:10], Selector()
    predictor, state = taught(model, texts, [(texts[0], "good")])
    skipped, expired, pending = picker.pick(predictor, Taken.of(state), offers(texts), 3)
    for query in skipped, expired.model_copy(update={"expires": 1.0}), pending:
        state.add_query(query)
    state.add_label(Label(id=skipped.id, skip=True))
    state.queries.expire(2.0)
    rest = {query.text for query in picker.pick(predictor, Taken.of(state), offers(texts), 10)}
    assert rest == set(texts[1:]) - {skipped.text, expired.text, pending.text}


def test_a_fuller_cache_changes_no_result_and_the_seed_does(model, sentences):
    texts, labels = (each[:80] for each in sentences)

    def outcome(seed, cache):
        rounds = PoolRounds(model, LearnerSettings(close_read=0.25, seed=seed), texts, vectors=cache)
        rounds.teach({row: labels[row] for row in rounds.pick(12)})
        return rounds.pick(8), rounds.predictor().probabilities(texts[:10])

    rows, probabilities = outcome(0, vectors := {})
    PoolRounds(model, LearnerSettings(close_read=1), texts, vectors=vectors).predictor()
    assert outcome(1, vectors)[0] != rows
    again = outcome(0, vectors)
    assert again[0] == rows
    assert again[1] == pytest.approx(probabilities)


def test_the_default_meets_more_classes_than_chance_does(model):
    rng = random.Random(0)
    subjects = ["piano", "volcano", "tennis", "mortgage", "giraffe", "soup", "rocket", "dentist", "sailing"]
    fillers = ["really", "today", "again", "perhaps", "mostly", "still", "also", "quite", "then", "here"]
    classes = subjects[:1] * 400 + subjects[1:] * 8
    texts = [" ".join([name, *rng.sample(fillers, 3), name]) for name in classes]

    def met(name):
        rounds, seen = PoolRounds(model, SKIMMING, texts, name, first="random"), Counter()
        for _ in range(3):
            rounds.teach(answers := {row: classes[row] for row in rounds.pick(8)})
            seen.update(answers.values())
        return len(seen)

    assert met("default") >= met("random") + 2


def test_a_label_outside_the_classes_is_refused_and_changes_nothing(model):
    rounds = PoolRounds(model, LearnerSettings(close_read=0, classes=("good", "bad")), ["one", "two"])
    with pytest.raises(AltextError, match="'fair' is not one of"):
        rounds.teach({0: "good", 1: "fair"})
    assert sorted(rounds.pick(5)) == [0, 1]


def test_an_easy_task_ends_by_stable_predictions_and_awaited_answers_count_as_spent(model):
    rows = labelled_reviews(300)
    texts, ending, verdicts = [text for text, _ in rows], Ending(["kappa", "labels=100"], 0), []
    for labels in range(0, 100, 20):
        predictor, state = taught(
            model, texts, sorted(rows[:labels], key=lambda row: row[1], reverse=labels == 40)
        )
        verdicts.append(ending.reached(predictor, state, offers(texts)))
    assert verdicts == [None] * 4 + ["kappa"]
    for query in Selector().pick(predictor, Taken.of(state), offers(texts), 5):
        state.add_query(query.model_copy(update={"votes": 3}))
    assert ending.room(state) == 5


def test_answers_about_a_pool_raise_no_drift_alarm(model, sentences):
    texts, labels = sentences
    predictor, state = taught(model, texts, zip(texts[:200], labels, strict=False))
    queries = Selector("random").pick(predictor, Taken.of(state), offers(texts), 300)
    for query in queries:
        state.add_query(query)
    # In whatever order people take a batch up, as here with the model's mistakes last.
    for query in sorted(queries, key=lambda query: query.label != labels[int(query.review)]):
        state.add_label(Label(id=query.id, label=labels[int(query.review)]))
    assert (len(state.labels), state.drifts) == (500, 0)
