"""Simulated annotators answer a pool's queries, and their votes become labels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.pool.multiannotator import SingleAnnotatorWrapper
from skactiveml.utils import simple_batch

from altext.annotators.simulated import simulated_annotators
from altext.arrays import Floats, Ints
from altext.labels.disputes import disputes
from altext.labels.state import ProjectState
from altext.messages import Label, Query
from altext.pool import UNLABELLED
from altext.pool.strategies.bridge import numbered
from altext.study.runs.pool_models import ClassicModel, PoolModel
from altext.study.runs.record import Answer
from altext.study.runs.trial import Trial
from altext.study.setup import PoolSetup


class Panel:
    """The only door to the pool's true labels. Rows are numbered within the pool."""

    def __init__(self, trial: Trial, setup: PoolSetup, rng: np.random.Generator) -> None:
        self.answers: list[Answer] = []
        self._trial, self._setup, self._rng = trial, setup, rng
        self._truths, self._places = (
            trial.data.labels[trial.split.train],
            trial.data.places[trial.split.train],
        )
        self._annotators = simulated_annotators(
            setup.annotators, (0, setup.noise) if setup.annotators > 1 else setup.noise, seed=trial.seed
        )
        self._given = np.full(len(self._truths), UNLABELLED)
        self._state, self._round = ProjectState(), 0

    @property
    def labels(self) -> Ints:
        labels, voted = self._given.copy(), self._state.labels
        labels[list(map(int, voted))] = self._trial.numbers(voted.values())
        return labels

    def start_with(self, rows: Ints) -> None:
        """The initial labels are true ones."""
        self._given[rows] = self._truths[rows]
        classes = self._trial.data.classes
        self.answers += [Answer(0, int(self._places[row]), classes[self._truths[row]]) for row in rows]

    def ask_round(self, model: PoolModel) -> bool:
        """Spend one batch of answers. Says whether there was anything left to ask."""
        ways: dict[str, Callable[[PoolModel], None]] = {
            "fixed": self._fixed,
            "adaptive": self._adaptive,
            "wrapper": self._by_wrapper,
        }
        self._round, before = self._round + 1, len(self.answers)
        ways[self._setup.voting](model)
        return len(self.answers) > before

    def _fixed(self, model: PoolModel) -> None:
        """Every review gets as many votes, but for the last of a batch that does not divide."""
        batch, votes = self._setup.batch, self._setup.votes
        rows = model.pick(-(-batch // votes))
        self._open(rows, model)
        for row in np.repeat(rows, votes)[:batch].tolist():
            self._vote(row)

    def _adaptive(self, model: PoolModel) -> None:
        """As the learner does: further votes where a label is in doubt, and new reviews with the rest."""
        state, setup = self._state, self._setup
        doubted = disputes(state, state.queries.standing.values(), 1, setup.votes)[: setup.batch]
        for dispute in doubted:
            state.add_query(dispute.query(state, 0, None))
            self._vote(int(dispute.request.id))
        rows = model.pick(setup.batch - len(doubted))
        self._open(rows, model)
        for row in rows.tolist():
            self._vote(row)

    def _by_wrapper(self, model: PoolModel) -> None:
        """scikit-activeml chooses pairs of a review and an annotator, and may come back to a review."""
        assert isinstance(model, ClassicModel)
        setup, seed = self._setup, int(self._rng.integers(2**31))
        votes = np.full((len(self._truths), setup.annotators), np.nan)
        votes[self._given != UNLABELLED] = self._given[self._given != UNLABELLED, None]
        for key in self._state.labels:
            cast = self._trial.numbers(map(self._state.votes(key).get, (a.name for a in self._annotators)))
            votes[int(key)] = np.where(cast == UNLABELLED, np.nan, cast)
        if not (size := min(setup.batch, int(np.isnan(votes).sum()))):
            return
        wrapper = SingleAnnotatorWrapper(_Ranked(model.utilities(size), seed), random_state=seed)
        pairs = wrapper.query(
            numbered(len(votes))["X"], votes, batch_size=size, n_annotators_per_sample=setup.votes
        )
        self._open(np.unique(pairs[:, 0]), model)
        for row, annotator in pairs.tolist():
            self._vote(row, annotator)

    def _open(self, rows: Ints, model: PoolModel) -> None:
        """Put queries in the state. Only adaptive voting reads the predictions in them."""
        classes = self._trial.data.classes
        opinions: Sequence[dict[str, float]] = [{}] * len(rows)
        if self._setup.voting == "adaptive" and len(rows):
            opinions = [dict(zip(classes, each, strict=True)) for each in model.probabilities(rows).tolist()]
        for key, opinion in zip(map(str, rows.tolist()), opinions, strict=True):
            label = max(opinion, key=opinion.__getitem__, default=None)
            query = Query(id=key, review=key, text=key, reason="pool", label=label, probabilities=opinion)
            self._state.add_query(query.model_copy(update={"combine": self._setup.combine}))

    def _vote(self, row: int, number: int | None = None) -> None:
        """By default, whoever is free answers: anyone who has not yet."""
        key, classes, place = str(row), self._trial.data.classes, int(self._places[row])
        if number is None:
            free = [
                n for n, each in enumerate(self._annotators) if each.name not in self._state.annotations(key)
            ]
            number = free[self._rng.integers(len(free))]
        annotator = self._annotators[number]
        label = annotator.answer(str(place), classes[self._truths[row]], classes)
        self._state.add_label(Label(id=key, annotator=annotator.name, label=label))
        self.answers.append(Answer(self._round, place, label, annotator.name))


class _Ranked(SingleAnnotatorPoolQueryStrategy):  # type: ignore[misc]
    """Utilities that have been worked out already, behind the interface that the wrapper needs."""

    def __init__(self, utilities: Floats, random_state: int) -> None:
        super().__init__(random_state=random_state)
        self.utilities = utilities

    def query(
        self, X: Floats, y: Floats, candidates: Ints, batch_size: int, return_utilities: bool = False
    ) -> Any:
        utilities = np.full(len(X), np.nan)
        utilities[candidates] = self.utilities[candidates]
        return simple_batch(utilities, self.random_state, batch_size, return_utilities)
