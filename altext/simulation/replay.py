"""Replay labelled rows through the learner, with no bus. The same seed gives the same result."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Protocol, TypeVar

from altext.annotators.simulated import simulated_annotators
from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.messages import BadRecord, Label
from altext.settings import LearnerSettings
from altext.simulation.scoring import Report, Scoreboard
from altext.simulation.team import DAY, SimulatedTeam
from altext.stream.learner import Decisions, StreamLearner
from altext.stream.ledger import Ledger
from altext.stream.parameters import StreamParameters
from altext.text.encoder import Encoder


class LabelledText(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def label(self) -> str | None: ...


Row = TypeVar("Row", bound=LabelledText)


def simulate(
    encoder: Encoder,
    settings: LearnerSettings,
    rows: Iterable[Row],
    *,
    annotators: int | None = None,
    label_delay: float | Sequence[float] = 0,
    label_noise: float | Sequence[float] = 0.0,
    team: SimulatedTeam | None = None,
    reviews_per_day: float = math.inf,
    on_batch: Callable[[Sequence[Row], Decisions], None] | None = None,
    state: ProjectState | None = None,
    parameters: StreamParameters | None = None,
) -> Report:
    """Predict each row, and answer each query `label_delay` reviews after the `team` takes it up.

    With several `annotators`, the delay and the noise may be one for each, or the two ends of an even spread.
    `reviews_per_day` sets the clock by which the team works and queries expire.
    With `label_noise`, `rows` is read twice: a wrong answer needs to know the other classes.
    """
    learner, ledger = StreamLearner(encoder, settings, state, parameters), Ledger.opening(settings.warm_up)
    team, people = (
        team or SimulatedTeam(),
        simulated_annotators(annotators, label_noise, label_delay, settings.seed),
    )
    is_noisy = any(each.noise for each in people)
    classes = {row.label for row in rows if row.label is not None} if is_noisy else set()
    scoreboard = Scoreboard()
    truths: dict[str, str | None] = {}
    on_their_way: list[tuple[float, Label]] = []
    labelled: set[str | None] = set()
    votes = read_closely = 0
    # In a batch that outlasted an hour, the team's hours could not be told apart.
    longest = max(1, reviews_per_day / 24)

    stream, started = iter(rows), time.process_time()
    while batch := list(islice(stream, int(min(learner.replay_batch, longest)))):
        first, tick = learner.reviews_seen, DAY / reviews_per_day
        decisions = learner.decide([row.text for row in batch], [ledger] * len(batch), now=first * tick)
        scoreboard.add((row.label for row in batch), decisions.labels)
        read_closely += int(decisions.read_closely.sum())
        truths.update((query.id, batch[row].label) for row, query in decisions.asks)
        for key, review, annotator in team.take(learner.state.queries, learner.reviews_seen * tick, people):
            truth = truths.get(key)
            label = truth and annotator.answer(key, truth, classes)
            answer = Label.model_construct(id=key, annotator=annotator.name, label=label, skip=label is None)
            on_their_way.append((max(first, int(review)) + annotator.delay, answer))
        arrived = [answer for due, answer in on_their_way if due < learner.reviews_seen]
        on_their_way = [(due, answer) for due, answer in on_their_way if due >= learner.reviews_seen]
        for answer in arrived:
            try:
                learner.state.add_label(answer)
            except BadRecord as error:
                raise AltextError(f"The label {error}.") from None
            if not answer.skip:
                labelled.add(answer.id)
                votes += 1
        if on_batch:
            on_batch(batch, decisions)

    reviews = learner.reviews_seen
    return Report(
        reviews=reviews,
        labels=len(labelled),
        votes=votes,
        accuracy=scoreboard.accuracy,
        final_accuracy=scoreboard.final_accuracy,
        macro_f1=scoreboard.macro_f1,
        close_read=read_closely / max(reviews, 1),
        reviews_per_cpu_second=reviews / max(time.process_time() - started, 1e-6),
    )
