"""Pick reviews from a pool of any size, with the project's model.

The skim reader scores every review and keeps a shortlist, from which a strategy picks. The transformer has
no part in it: reading a shortlist closely costs more than skimming the pool, and picks no better.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from altext.arrays import unit_rows
from altext.labels.state import ProjectState
from altext.messages import Query, Reason, likeliest_three
from altext.model.model import Model, by_class, likeliest
from altext.pool.first_batches import first_batch
from altext.pool.rows import UNLABELLED, Pool
from altext.pool.scores import ScoreColumns
from altext.pool.shortlist import Candidate, Offer, Shortlist, Shortlisted, in_parts
from altext.pool.strategies import make_strategy
from altext.speed import on_one_thread
from altext.text.identity import text_id

SHORTLIST = 2000
# A strategy sees this many of the labelled reviews and as many of the pending, the latest.
MOST_TAKEN = 3000
# Below audits, but above the stream's other queries, whose queue never empties while labelers are few.
PRIORITY = 0.9999


class Taken(NamedTuple):
    """What a selector needs of a project's state. It may be used while other threads add to that."""

    reviews: list[tuple[str, str | None]]
    """The latest labelled texts with their labels, and the pending ones with None."""
    is_new: Callable[[str], bool]
    counts: tuple[int, int]
    """Of queries and of labels."""
    drifts: int

    @classmethod
    def of(cls, state: ProjectState) -> "Taken":
        keys = [*islice(reversed(list(state.labels)), MOST_TAKEN), *list(state.pending)[-MOST_TAKEN:]]
        reviews = [(state.text(key), state.labels.get(key)) for key in keys]
        return cls(reviews, state.is_new, (state.queries.count, len(state.labels)), state.drifts)


class Selector:
    """Keep one for all rounds, since a strategy may have a state."""

    def __init__(
        self,
        strategy: str = "default",
        strategy_settings: Mapping[str, Any] | None = None,
        *,
        first: Literal["diverse", "random"] = "diverse",
        seed: int = 0,
    ) -> None:
        """`first` is how it picks while there is no label and no pending query."""
        self.strategy = make_strategy(strategy, seed, strategy_settings)
        self._first = "random" if strategy.lower() == "random" else first
        self._seed = seed

    def pick(
        self, model: Model, taken: Taken, reviews: Iterable[Candidate], size: int, now: float = 0.0
    ) -> list[Query]:
        """Queries about up to `size` new reviews, the most useful first. Storing them is the caller's job."""
        return self.choose(model, taken, self.shortlist(model, taken, reviews, size), size, now)

    @on_one_thread
    def shortlist(
        self, model: Model, taken: Taken, reviews: Iterable[Candidate], size: int
    ) -> list[Shortlisted]:
        """The long part of `pick`: one pass over the pool."""
        skim, strategy, rng = model.classifier.skim, self.strategy, self._rng(taken)
        if not taken.reviews or strategy.screen(np.full((1, 2), 0.5)) is None:
            skim = None
        room, distinct = max(SHORTLIST, 2 * size), strategy.avoids_near_duplicates
        best, sample = (Shortlist(room, taken.is_new, distinct=distinct) for _ in range(2))
        for part in in_parts(reviews):
            scores = None
            if skim:
                batch = model.encoder.skim([review.text for review in part])
                scores = strategy.screen(skim.parzen.probabilities(skim.scores(batch)))
            if scores is not None:
                best.offer(part, scores)
            if scores is None or strategy.needs_sample:
                sample.offer(part, rng.random(len(part)))
        return list({entry.key: entry for entry in (*best.entries(), *sample.entries())}.values())

    @on_one_thread
    def choose(
        self, model: Model, taken: Taken, shortlist: Sequence[Shortlisted], size: int, now: float
    ) -> list[Query]:
        """The short part of `pick`. More may have been taken since the shortlist was made."""
        entries = [entry for entry in shortlist if taken.is_new(entry.key)]
        if (size := min(size, len(entries))) <= 0:
            return []
        pool = _pool(entries, taken, model)
        if taken.reviews:
            picks = self.strategy.pick(pool, size)
        else:
            picks = first_batch(self._first, pool.features, size, self._rng(taken))
        # They never expire, since they hold no place in the stream's queue and are never asked again.
        queries = predicted_queries(
            model.skimming(), [entries[row] for row in picks.tolist()], "pool", taken.drifts
        )
        return [query.model_copy(update={"priority": PRIORITY, "time": now}) for query in queries]

    def _rng(self, taken: Taken) -> np.random.Generator:
        """Jobs that follow one another must not draw the same numbers for the same reviews."""
        return np.random.default_rng([self._seed, *taken.counts])


def predicted_queries(model: Model, reviews: Sequence[Candidate], reason: Reason, drifts: int) -> list[Query]:
    if not reviews:
        return []
    opinions = model.opinions([each.text for each in reviews])
    classes, raw, calibrated = model.classes, opinions.raw, opinions.calibrated()
    rows = zip(
        reviews, likeliest(classes, raw), by_class(classes, calibrated), by_class(classes, raw), strict=True
    )
    return [
        Query.model_construct(
            id=text_id(each.text),
            review=each.review,
            text=each.text,
            reason=reason,
            label=label,
            probabilities=probabilities,
            raw=likeliest_three(before),
            drifts=drifts,
        )
        for each, label, probabilities, before in rows
    ]


def _pool(entries: Sequence[Shortlisted], taken: Taken, model: Model) -> Pool:
    """The entries' rows come first, and then those of the reviews that are taken."""
    skim, embeddings, scores = model.classifier.skim, [], []
    for part in in_parts([*entries, *(Offer("", text) for text, _ in taken.reviews)]):
        batch = model.encoder.skim([review.text for review in part])
        embeddings.append(batch.embeddings)
        if skim:
            scores.append(skim.scores(batch))
    features, columns = np.vstack(embeddings), None
    features = unit_rows(features - features.mean(axis=0))
    if skim:
        columns = ScoreColumns(skim.parzen)
        features = columns.joined(np.vstack(scores), features)
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(model.classes)}
    labels = [UNLABELLED] * len(entries) + [numbers.get(label, UNLABELLED) for _, label in taken.reviews]
    return Pool(features, labels, len(model.classes), columns, pending=np.arange(len(labels)) >= len(entries))
