"""Which texts deserve a further vote."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from altext.annotators.majority import FIRST_ACCURACY
from altext.labels.queries import StandingQuery
from altext.labels.state import ProjectState
from altext.messages import Query

# A label is put to a further vote when the chance that a rival is right is above this.
DOUBT = 0.2
# Neither an annotator nor the model is believed beyond these, so a flat contradiction is always checked.
MOST_ACCURACY = 0.95
MOST_MODEL_ODDS = 9.0
# A newcomer is believed no more than the first guess, so that a few lucky votes do not end the checks.
COMPARED_TO_BE_TRUSTED = 25


class Dispute(NamedTuple):
    request: StandingQuery
    votes: int
    """How many it should have, one more than now."""
    doubt: float

    def query(self, state: ProjectState, now: float, expires: float | None) -> Query:
        """The record that asks for the vote. It costs one."""
        request = self.request
        return Query.model_construct(
            id=request.id,
            review=request.review,
            text=state.text(request.id),
            reason="vote",
            label=request.label,
            probabilities=request.likeliest,
            priority=request.priority,
            time=now,
            expires=expires,
            drifts=request.drifts,
            votes=self.votes,
        )


def votes_at_first(state: ProjectState, votes: int) -> int:
    """How many a new query may ask for: one for each annotator at work at most. `disputes` adds the rest."""
    return max(1, min(votes, len(state.timeline.presence.annotators)))


def disputes(
    state: ProjectState, requests: Iterable[StandingQuery], votes: int, max_votes: int
) -> list[Dispute]:
    """The `requests` that have fewer than `votes`, or a label in doubt and fewer than `max_votes`.

    The most doubtful come first. Each has had all the answers that it asked for, and there is somebody at
    work who has not yet given one.
    """
    present, found = state.timeline.presence.annotators, []
    if len(present) < 2:
        return []
    for request in requests:
        annotations = state.annotations(request.id)
        if not request.votes <= len(annotations) < max(votes, max_votes) or request.id not in state.labels:
            continue
        # A vote from before a drift and one from after it answer different questions.
        if present <= annotations.keys() or state.timeline.concept(request.id) < state.drifts:
            continue
        doubt = 1.0 if len(annotations) < votes else _doubt(state, request)
        if doubt > DOUBT:
            found.append(Dispute(request, len(annotations) + 1, doubt))
    return sorted(found, key=lambda dispute: -dispute.doubt)


def _doubt(state: ProjectState, request: StandingQuery) -> float:
    """The chance that the strongest rival, named by a vote or by the model, is right and the label wrong."""
    label, votes = state.labels[request.id], state.votes(request.id)
    # A model that a drift has overtaken disagrees with everybody.
    predicted = request.label if request.drifts >= state.drifts else None
    rivals = {*votes.values(), predicted or label} - {label}
    if not rivals:
        return 0.0
    support, tally = dict.fromkeys([label, *rivals], 0.0), state.timeline.tally
    for annotator, vote in votes.items():
        most = MOST_ACCURACY if tally.compared[annotator] >= COMPARED_TO_BE_TRUSTED else FIRST_ACCURACY
        accuracy = min(max(tally.accuracy(annotator), 0.5), most)
        support[vote] += math.log(accuracy / (1 - accuracy))
    if predicted and request.confidence > 0:
        for name in support:
            support[name] += math.log(
                max(request.likeliest.get(name, 0), request.confidence / MOST_MODEL_ODDS)
            )
    lead = support[label] - max(support[rival] for rival in rivals)
    return (1 - math.tanh(lead / 2)) / 2
