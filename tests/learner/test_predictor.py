"""The frozen classifier."""

import numpy as np
import pytest
from altext.stream.predictor import Predictor

from altext.settings import LearnerSettings
from altext.stream.learner import StreamLearner
from altext.stream.ledger import Ledger
from altext.text.identity import text_id
from tests.reviews import labelled_reviews


@pytest.mark.parametrize("options", [{"close_read": 0, "window": 50}, {"classes": ("negative", "positive")}])
def test_it_survives_its_arrays_and_later_learning_unchanged(model, imdb, options):
    # No cache: in int8, a vector differs a little with the batch that it was first read in.
    learner = StreamLearner(model, LearnerSettings(**options))
    learner.teach((row.text, row.label) for row in imdb[:100])
    learner.recall([row.text for row in imdb[:900]])
    predictor, texts = learner.predictor(), [row.text for row in imdb[900:1000]] + ["<br />"]
    labels, probabilities = predictor.predict(texts)
    assert np.mean([guess == row.label for guess, row in zip(labels, imdb[900:1000], strict=False)]) > 0.65

    learner.teach((row.text, "negative") for row in imdb[:50])
    learner.decide(texts[:20], [Ledger()] * 20)
    arrays = predictor.arrays()
    assert all(array.dtype != object for array in arrays.values())
    for same in (predictor, Predictor.from_arrays(model, arrays)):
        assert np.array_equal(same.predict(texts).probabilities, probabilities)
    assert np.allclose(predictor.predict(texts[:3]).probabilities, probabilities[:3], atol=0.01)


def test_it_agrees_with_the_learner(model):
    learner, texts = (
        StreamLearner(model, LearnerSettings(close_read=1)),
        ["Superb and charming.", "Dull and awful."],
    )
    learner.teach(labelled_reviews(30))
    assert (
        learner.predictor().predict(texts).labels
        == learner.decide(texts, [Ledger()] * 2).labels
        == ["good", "bad"]
    )


@pytest.mark.parametrize("labels", [[], [("Fine", "good")]])
def test_it_can_be_made_before_there_is_a_classifier(model, labels):
    learner = StreamLearner(model, LearnerSettings())
    learner.teach(labels)
    predictor = Predictor.from_arrays(model, learner.predictor().arrays())
    assert predictor.predict(["Any text"]).labels == ["good" if labels else None]


@pytest.mark.parametrize("close_read", [0, 0.25])
def test_a_wrong_label_is_the_one_that_the_model_most_doubts(model, close_read):
    learner, (odd, *rows) = StreamLearner(model, LearnerSettings(close_read=close_read)), labelled_reviews(40)
    rows.append((odd[0], {"good": "bad", "bad": "good"}[odd[1]]))
    learner.teach(rows)
    learner.predictor()
    odds = learner.left_out()
    assert min(rows, key=lambda row: odds[text_id(row[0])][learner.classes.index(row[1])]) == rows[-1]
