"""The budget and the strategies."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skactiveml.base import SingleAnnotatorStreamQueryStrategy
from skactiveml.classifier import ParzenWindowClassifier

from altext.errors import AltextError
from altext.settings import LearnerSettings
from altext.stream.ledger import Ledger
from altext.stream.strategies import strategy_for
from altext.stream.strategies.exported import DoubtSampling
from tests.learner.asks import stream_of_asks

OURS = ["default", "random"]


@given(
    settings=st.builds(
        LearnerSettings,
        budget=st.floats(0, 1),
        warm_up=st.integers(0, 20),
        strategy=st.sampled_from(OURS),
        seed=st.integers(0, 1000),
    ),
    partitions=st.integers(1, 5),
    batch=st.integers(1, 120),
)
def test_the_cap_holds_at_every_review_and_no_text_is_asked_twice(settings, partitions, batch):
    asks = list(stream_of_asks(settings, partitions, batch, reviews=240, distinct=150))
    for spent, (position, _, _) in enumerate(asks, start=1):
        assert spent <= settings.warm_up + settings.budget * (position + 1) + 1e-9
    texts = [text for _, text, _ in asks]
    assert len(set(texts)) == len(texts)
    assert "" not in texts


@pytest.mark.parametrize("strategy", OURS)
@pytest.mark.parametrize("partitions", [1, 4])
def test_the_budget_is_spent_first_on_warm_up_and_a_little_on_audits(strategy, partitions):
    asks = stream_of_asks(LearnerSettings(strategy=strategy), partitions, 50, reviews=6000, distinct=10**9)
    reasons = [reason for _, _, reason in asks]
    assert 570 <= len(reasons) <= 610
    assert reasons[:10] == ["warm-up"] * reasons.count("warm-up")
    assert 25 <= reasons.count("audit") <= 80


@given(warm_up=st.integers(0, 100), partitions=st.integers(1, 12))
def test_the_partitions_share_the_whole_warm_up(warm_up, partitions):
    assert sum(Ledger.opening(warm_up, number, partitions).credit for number in range(partitions)) == warm_up


@pytest.mark.parametrize("batch", [1, 50])
def test_the_default_strategy_works_in_scikit_activemls_own_loop(batch):
    strategy = DoubtSampling(budget=0.1, random_state=0)
    assert isinstance(strategy, SingleAnnotatorStreamQueryStrategy)
    classifier = ParzenWindowClassifier(classes=[0, 1]).fit([[-1.0], [1.0]], [0, 1])
    asked = []
    for candidates in np.random.default_rng(0).uniform(-1, 1, (600 // batch, batch, 1)):
        indices, utilities = strategy.query(candidates, classifier, return_utilities=True)
        assert np.array_equal(strategy.query(candidates, classifier), indices)
        strategy.update(candidates, indices, budget_manager_param_dict={"utilities": utilities})
        asked += candidates[indices, 0].tolist()
    assert 50 <= len(asked) <= 60
    assert np.abs(asked).mean() < 0.15


def test_an_unknown_strategy_is_refused_with_the_choices():
    with pytest.raises(AltextError, match="default, random"):
        strategy_for(LearnerSettings(strategy="clever"))
