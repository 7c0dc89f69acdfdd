"""One suite for our strategies and all of scikit-activeml's."""

from typing import ClassVar

import numpy as np
import pytest
from skactiveml.base import SingleAnnotatorStreamQueryStrategy

from altext.errors import AltextError
from altext.settings import LearnerSettings
from altext.simulation.replay import simulate
from altext.stream.strategies import strategy_for
from altext.stream.strategies.library import BUDGET_MANAGERS, STRATEGIES
from tests.learner.asks import stream_of_asks


def asks_of(reviews=300, classes=lambda position: 2, **chosen):
    settings = LearnerSettings(**{"warm_up": 4} | chosen)
    return list(stream_of_asks(settings, 2, 25, reviews, 10**9, classes=classes))


def by_strategy(asks):
    return [position for position, _, reason in asks if reason == "strategy"]


def test_the_library_has_thirteen():
    assert len(STRATEGIES.keys() - {"default", "random"}) == 13


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_asks_keeps_the_cap_and_repeats_under_a_seed(name):
    # A third class appears half way.
    asks = asks_of(strategy=name.upper(), seed=3, classes=lambda position: 2 + (position >= 150))
    for spent, (position, _, _) in enumerate(asks, start=1):
        assert spent <= 4 + 0.1 * (position + 1) + 1e-9
    # A fixed threshold is seldom met here.
    assert len(by_strategy(asks)) >= (2 if "Fix" in name else 10)
    assert "Fix" in name or max(by_strategy(asks)) > 200
    assert asks == asks_of(strategy=name.lower(), seed=3, classes=lambda position: 2 + (position >= 150))


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_drives_the_real_learner(encoder, imdb, name):
    report = simulate(encoder, LearnerSettings(strategy=name, close_read=0), imdb[:400])
    assert 12 <= report.labels <= 50
    assert report.accuracy > 0.5


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_asks_nothing_on_a_budget_of_zero(name):
    assert asks_of(50, strategy=name, budget=0, warm_up=0) == []


@pytest.mark.parametrize("manager", BUDGET_MANAGERS)
def test_each_budget_manager_can_be_chosen(manager):
    assert len(by_strategy(asks_of(strategy="VariableUncertainty", budget_manager=manager.lower()))) >= 5


def test_settings_reach_the_strategy_and_its_manager():
    def split(**settings):
        return asks_of(
            strategy="Split", budget_manager="SplitBudgetManager", budget_manager_settings=settings
        )

    assert split(v="0.9") != split(v=0.01)
    assert asks_of(strategy="StreamProbabilisticAL", strategy_settings={"prior": 50}) != asks_of(
        strategy="StreamProbabilisticAL"
    )


class FarLeft(SingleAnnotatorStreamQueryStrategy):
    """A user's own, which would gladly overspend."""

    wanted: ClassVar = []

    def __init__(self, budget, limit=0.0):
        super().__init__(budget=budget)
        self.limit = limit

    def query(self, candidates, return_utilities=False):
        return np.flatnonzero(candidates[:, 0] < self.limit), -candidates[:, 0]

    def update(self, candidates, queried_indices):
        self.wanted += candidates[queried_indices, 0].tolist()


def test_a_users_own_strategy_plugs_in_and_hears_what_was_granted():
    asks = asks_of(strategy=f"{__name__}:FarLeft", strategy_settings={"limit": -0.3})
    assert 25 <= len(asks) <= 34
    assert len(FarLeft.wanted) == len(by_strategy(asks))
    assert max(FarLeft.wanted) < -0.3


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ({"strategy": "no.such:Thing"}, "Cannot import the strategy 'no.such:Thing'"),
        ({"strategy": "math:pi"}, "is not a class"),
        ({"strategy": "collections:OrderedDict"}, "cannot run as it is set"),
        ({"strategy": "Split", "strategy_settings": {"colour": 1}}, "Split has no setting 'colour'"),
        ({"strategy": "Split", "strategy_settings": {"budget": 1}}, "no setting 'budget'"),
        ({"strategy": "StreamProbabilisticAL", "strategy_settings": {"prior": -1}}, "prior"),
        ({"strategy": "Split", "budget_manager": "thrifty"}, "no budget manager 'thrifty'"),
        ({"budget_manager": "SplitBudgetManager"}, "takes no budget_manager"),
        ({"strategy": "Split", "budget_manager_settings": {"v": 1}}, "needs a budget_manager"),
    ],
)
def test_a_bad_choice_is_refused_before_the_first_review(chosen, words):
    with pytest.raises(AltextError, match=words):
        strategy_for(LearnerSettings(**chosen))
