"""The benchmark's own arithmetic, and the cap that makes it fair."""

import numpy as np
import pytest

from benchmarks import peers, report
from benchmarks.scores import mean_score, score
from benchmarks.streams import Stream
from benchmarks.trial import WARM_UP, Outcome, Trial


def test_a_peer_learns_within_the_same_cap(tmp_path):
    trial = Stream("imdb", "imdb", budget=0.1, reviews=4000).trial(seed=0)
    outcome = peers.scikit_learn(trial, tmp_path)
    spent = np.cumsum(outcome.queried)
    assert (spent <= WARM_UP + 0.1 * np.arange(1, 4001) + 1e-9).all()
    assert spent[-1] >= 400
    assert score(outcome, trial).accuracy > 0.7


def test_the_table_shows_accuracy_calibration_and_the_gain_from_names():
    trial = Trial(["text"] * 40, ["a"] * 40, budget=0.1, seed=0)
    plain, named = (
        score(Outcome(guesses * 10, [0.95] * 40, [False] * 40), trial)
        for guesses in (["a", "a", "b", None], ["a"] * 4)
    )
    assert mean_score([plain, named]).accuracy == pytest.approx(0.75)
    table = report.table({"x": {"s": plain}, "x, names": {"s": named}}, {"x": {"s": 1234.5}}, ["s"], ["s"])
    assert table.splitlines()[2:] == ["| x | 0.500 | 0.500 | +0.500 | 0.450 | 1,234 |"]
