"""Replay labelled rows through the learner, with no bus. The same seed gives the same result."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Protocol, TypeVar

from altext.annotators.simulated import NoisyAnnotator
from altext.annotators.team import DAY, Team
from altext.errors import AltextError
from altext.labelbook import LabelBook
from altext.messages import BadRecord, Label
from altext.settings import LearnerSettings
from altext.stream.learner import Decisions, Learner
from altext.stream.ledger import Ledger
from altext.study.scoring import Report, Scoreboard
from altext.text.close import VectorCache
from altext.text.model import TextModel


class LabelledText(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def label(self) -> str | None: ...


Row = TypeVar("Row", bound=LabelledText)


def simulate(
    model: TextModel,
    settings: LearnerSettings,
    rows: Iterable[Row],
    *,
    label_delay: int = 0,
    label_noise: float = 0.0,
    team: Team | None = None,
    reviews_per_day: float = math.inf,
    on_batch: Callable[[Sequence[Row], Decisions], None] | None = None,
    vectors: VectorCache | None = None,
    book: LabelBook | None = None,
) -> Report:
    """Predict each row, and answer each query `label_delay` reviews after the `team` takes it up.

    `reviews_per_day` sets the clock by which the team works and queries expire.
    With `label_noise`, `rows` is read twice: a wrong answer needs to know the other classes.
    """
    learner, ledger = Learner(model, settings, vectors, book), Ledger.opening(settings.warm_up)
    team, annotator = team or Team(), NoisyAnnotator(label_noise, settings.seed)
    classes = {row.label for row in rows if row.label is not None} if label_noise else set()
    scoreboard = Scoreboard()
    truths: dict[str, str | None] = {}
    on_their_way: deque[tuple[int, Label]] = deque()
    labels = read_closely = 0
    # In a batch that outlasted an hour, the team's hours could not be told apart.
    longest = max(1, reviews_per_day / 24)

    stream, started = iter(rows), time.process_time()
    while batch := list(islice(stream, int(min(learner.replay_batch, longest)))):
        first, tick = learner.reviews_seen, DAY / reviews_per_day
        decisions = learner.decide([row.text for row in batch], [ledger] * len(batch), now=first * tick)
        scoreboard.add((row.label for row in batch), decisions.labels)
        read_closely += int(decisions.read_closely.sum())
        truths.update((query.id, batch[row].label) for row, query in decisions.asks)
        for request in team.take(learner.book.queries, learner.reviews_seen * tick):
            truth = truths.pop(request.id, None)
            label = truth and annotator.answer(request.id, truth, classes)
            word = Label.model_construct(id=request.id, label=label, skip=label is None)
            on_their_way.append((max(first, int(request.review)) + label_delay, word))
        while on_their_way and on_their_way[0][0] < learner.reviews_seen:
            _, word = on_their_way.popleft()
            try:
                learner.book.add_label(word)
            except BadRecord as error:
                raise AltextError(f"The label {error}.") from None
            labels += not word.skip
        if on_batch:
            on_batch(batch, decisions)

    reviews = learner.reviews_seen
    return Report(
        reviews=reviews,
        labels=labels,
        votes=labels,
        accuracy=scoreboard.accuracy,
        final_accuracy=scoreboard.final_accuracy,
        macro_f1=scoreboard.macro_f1,
        close_read=read_closely / max(reviews, 1),
        reviews_per_cpu_second=reviews / max(time.process_time() - started, 1e-6),
    )
