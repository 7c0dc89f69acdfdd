"""Replay labelled rows through the learner, with no bus. The same seed gives the same result."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Protocol, TypeVar

from altext.annotators.simulated import NoisyAnnotator
from altext.settings import LearnerSettings
from altext.stream.learner import Decisions, Learner
from altext.stream.ledger import Ledger
from altext.stream.pacing import batch_size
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
    on_batch: Callable[[Sequence[Row], Decisions], None] | None = None,
    vectors: VectorCache | None = None,
) -> Report:
    """Predict each row, and answer the learner's queries `label_delay` reviews after they are made.

    With `label_noise`, `rows` is read twice: a wrong answer needs to know the other classes.
    """
    learner, ledger = Learner(model, settings, vectors), Ledger.opening(settings.warm_up)
    annotator = NoisyAnnotator(label_noise, settings.seed)
    classes = {row.label for row in rows if row.label is not None} if label_noise else set()
    scoreboard = Scoreboard()
    on_their_way: deque[tuple[int, str, str]] = deque()
    labels = read_closely = 0

    stream, started = iter(rows), time.process_time()
    while batch := list(islice(stream, batch_size(learner.reviews_seen))):
        first = learner.reviews_seen
        decisions = learner.decide([row.text for row in batch], [ledger] * len(batch))
        scoreboard.add((row.label for row in batch), decisions.labels)
        read_closely += int(decisions.read_closely.sum())
        for ask in decisions.asks:
            row = batch[ask.row]
            if row.label is not None:
                answer = annotator.answer(ask.text_id, row.label, classes)
                on_their_way.append((first + ask.row + label_delay, row.text, answer))
        arrived = []
        while on_their_way and on_their_way[0][0] < learner.reviews_seen:
            arrived.append(on_their_way.popleft()[1:])
        learner.teach(arrived)
        labels += len(arrived)
        if on_batch:
            on_batch(batch, decisions)

    reviews = learner.reviews_seen
    return Report(
        reviews=reviews,
        labels=labels,
        accuracy=scoreboard.accuracy,
        final_accuracy=scoreboard.final_accuracy,
        macro_f1=scoreboard.macro_f1,
        close_read=read_closely / max(reviews, 1),
        reviews_per_cpu_second=reviews / max(time.process_time() - started, 1e-6),
    )
