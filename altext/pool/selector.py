"""Pick reviews from a pool of any size, with the one learner's model.

The skim reader scores every review and keeps a shortlist, from which a strategy picks. The transformer has
no part in it: reading a shortlist closely costs more than skimming the pool, and picks no better.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from altext.arrays import Floats, unit_rows
from altext.labels.state import ProjectState
from altext.messages import Query
from altext.pool.first_batches import first_batch
from altext.pool.remembering import RememberingModel
from altext.pool.rows import UNLABELLED, Pool
from altext.pool.scores import ScoreColumns
from altext.pool.shortlist import Candidate, Offer, Shortlist, Shortlisted, in_parts
from altext.pool.strategies import make_strategy
from altext.speed import on_one_thread
from altext.stream.calibration import sharpen
from altext.stream.classifier import Classifier
from altext.stream.predictor import Predictor, by_class, likeliest
from altext.text.model import TextModel
from altext.text.skim import SkimReader

SHORTLIST = 2000
# A strategy sees this many of the labelled reviews and as many of the pending, the latest.
MOST_TAKEN = 3000
# Below audits, but above the stream's other queries, whose queue never empties while labelers are few.
PRIORITY = 0.9999


def is_new(state: ProjectState, key: str) -> bool:
    """Whether nobody has been asked about a text, or has labelled it unasked."""
    return key not in state.queries.standing and state.may_ask(key)


class Selector:
    """Keep one for all rounds: it remembers the pool's tokens, and a strategy may have a state."""

    def __init__(
        self,
        model: TextModel,
        strategy: str = "default",
        strategy_settings: Mapping[str, Any] | None = None,
        *,
        first: Literal["diverse", "random"] = "diverse",
        seed: int = 0,
    ) -> None:
        """`first` is how it picks while there is no label and no pending query."""
        self.model = RememberingModel.of(model)
        self.strategy = make_strategy(strategy, seed, strategy_settings)
        self._first = "random" if strategy.lower() == "random" else first
        self._seed = seed
        self._reader = SkimReader(self.model)

    def pick(
        self,
        predictor: Predictor,
        state: ProjectState,
        reviews: Iterable[Candidate],
        size: int,
        now: float = 0.0,
    ) -> list[Query]:
        """Queries about up to `size` reviews that are new to the book, the most useful first.

        They are not written in the book: that is for whoever stores them.
        """
        return self.choose(predictor, state, self.shortlist(predictor, state, reviews, size), size, now)

    @on_one_thread
    def shortlist(
        self, predictor: Predictor, state: ProjectState, reviews: Iterable[Candidate], size: int
    ) -> list[Shortlisted]:
        """The long part of `pick`: one pass over the pool."""
        classifier, strategy, rng = predictor.frozen.classifier, self.strategy, self._rng(state)
        if _is_untouched(state) or strategy.screen(np.full((1, 2), 0.5)) is None:
            classifier = None
        room, distinct = max(SHORTLIST, 2 * size), strategy.avoids_near_duplicates
        best, sample = (Shortlist(room, partial(is_new, state), distinct=distinct) for _ in range(2))
        for part in in_parts(reviews):
            scores = None
            if classifier:
                batch, _ = self._reader.read([review.text for review in part])
                scores = strategy.screen(classifier.parzen.probabilities(classifier.skim(batch)[1]))
            if scores is not None:
                best.offer(part, scores)
            if scores is None or strategy.needs_sample:
                sample.offer(part, rng.random(len(part)))
        return list({entry.key: entry for entry in (*best.entries(), *sample.entries())}.values())

    @on_one_thread
    def choose(
        self,
        predictor: Predictor,
        state: ProjectState,
        shortlist: Sequence[Shortlisted],
        size: int,
        now: float,
    ) -> list[Query]:
        """The short part of `pick`. The book may have grown since the shortlist was made."""
        entries, frozen = [entry for entry in shortlist if is_new(state, entry.key)], predictor.frozen
        if (size := min(size, len(entries))) <= 0:
            return []
        pool = self._pool(entries, state, frozen.classes, frozen.classifier)
        if _is_untouched(state):
            picks = first_batch(self._first, pool.features, size, self._rng(state))
        else:
            picks = self.strategy.pick(pool, size)
        probabilities = np.tile(frozen.shares, (len(picks), 1))
        if frozen.classifier:
            probabilities = sharpen(pool.probabilities(pool.features[picks]), frozen.power)
        return _queries([entries[row] for row in picks.tolist()], frozen.classes, probabilities, state, now)

    def _pool(
        self,
        entries: Sequence[Shortlisted],
        state: ProjectState,
        classes: Sequence[str],
        classifier: Classifier | None,
    ) -> Pool:
        """The entries' rows come first, and then those of the reviews that are taken."""
        taken = [*list(state.labels)[-MOST_TAKEN:], *list(state.pending)[-MOST_TAKEN:]]
        meanings, scores = [], []
        for part in in_parts([*entries, *(Offer(key, state.text(key)) for key in taken)]):
            batch, _ = self._reader.read([review.text for review in part])
            meanings.append(batch.meanings)
            if classifier:
                scores.append(classifier.skim(batch)[1])
        features, columns = np.vstack(meanings), None
        features = unit_rows(features - features.mean(axis=0))
        if classifier:
            columns = ScoreColumns(classifier.parzen)
            features = columns.joined(np.vstack(scores), features)
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(classes)}
        labels = [UNLABELLED] * len(entries) + [
            numbers.get(state.labels.get(key), UNLABELLED) for key in taken
        ]
        return Pool(features, labels, len(classes), columns, pending=np.arange(len(labels)) >= len(entries))

    def _rng(self, state: ProjectState) -> np.random.Generator:
        """Jobs that follow one another must not draw the same numbers for the same reviews."""
        return np.random.default_rng([self._seed, state.queries.count, len(state.labels)])


def _is_untouched(state: ProjectState) -> bool:
    return not (state.labels or state.pending)


def _queries(
    entries: Sequence[Shortlisted],
    classes: Sequence[str],
    probabilities: Floats,
    state: ProjectState,
    now: float,
) -> list[Query]:
    """They never expire, since they hold no place in the stream's queue and are never asked again."""
    labels, rounded = likeliest(classes, probabilities), by_class(classes, probabilities)
    return [
        Query.model_construct(
            id=entry.key,
            review=entry.review,
            text=entry.text,
            reason="pool",
            label=label,
            probabilities=odds,
            priority=PRIORITY,
            time=now,
            drifts=state.drifts,
        )
        for entry, label, odds in zip(entries, labels, rounded, strict=True)
    ]
