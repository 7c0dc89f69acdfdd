"""Which texts deserve a further vote."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from altext.annotators.majority import FIRST_ACCURACY
from altext.labelbook import LabelBook
from altext.messages import Query
from altext.queries import Request

# A label is put to a further vote when the chance that a rival is right is above this.
DOUBT = 0.2
# Neither an annotator nor the model is believed beyond these, so a flat contradiction is always checked.
MOST_ACCURACY = 0.95
MOST_MODEL_ODDS = 9.0
# A newcomer is believed no more than the first guess, so that a few lucky votes do not end the checks.
COMPARED_TO_BE_TRUSTED = 25


class Dispute(NamedTuple):
    request: Request
    votes: int
    """How many it should have, one more than now."""
    doubt: float

    def query(self, book: LabelBook, now: float, expires: float | None) -> Query:
        """The record that asks for the vote. It costs one."""
        request = self.request
        return Query.model_construct(
            id=request.id,
            review=request.review,
            text=book.text(request.id),
            reason="vote",
            label=request.label,
            probabilities=request.likeliest,
            priority=request.priority,
            time=now,
            expires=expires,
            drifts=request.drifts,
            votes=self.votes,
        )


def votes_at_first(book: LabelBook, votes: int) -> int:
    """How many a new query may ask for: one for each annotator at work at most. `disputes` adds the rest."""
    return max(1, min(votes, len(book.presence.annotators)))


def disputes(book: LabelBook, requests: Iterable[Request], votes: int, max_votes: int) -> list[Dispute]:
    """The `requests` that have fewer than `votes`, or a label in doubt and fewer than `max_votes`.

    The most doubtful come first. Each has had all the answers that it asked for, and there is somebody at
    work who has not yet given one.
    """
    present, found = book.presence.annotators, []
    if len(present) < 2:
        return []
    for request in requests:
        words = book.words(request.id)
        if not request.votes <= len(words) < max(votes, max_votes) or request.id not in book.labels:
            continue
        # A vote from before a drift and one from after it answer different questions.
        if present <= words.keys() or book.era(request.id) < book.drifts:
            continue
        doubt = 1.0 if len(words) < votes else _doubt(book, request)
        if doubt > DOUBT:
            found.append(Dispute(request, len(words) + 1, doubt))
    return sorted(found, key=lambda dispute: -dispute.doubt)


def _doubt(book: LabelBook, request: Request) -> float:
    """The chance that the strongest rival, named by a vote or by the model, is right and the label wrong."""
    label, votes = book.labels[request.id], book.votes(request.id)
    # A model that a drift has overtaken disagrees with everybody.
    predicted = request.label if request.drifts >= book.drifts else None
    rivals = {*votes.values(), predicted or label} - {label}
    if not rivals:
        return 0.0
    support = dict.fromkeys([label, *rivals], 0.0)
    for annotator, vote in votes.items():
        most = MOST_ACCURACY if book.compared(annotator) >= COMPARED_TO_BE_TRUSTED else FIRST_ACCURACY
        accuracy = min(max(book.accuracy_of(annotator), 0.5), most)
        support[vote] += math.log(accuracy / (1 - accuracy))
    if predicted and request.confidence > 0:
        for name in support:
            support[name] += math.log(
                max(request.likeliest.get(name, 0), request.confidence / MOST_MODEL_ODDS)
            )
    lead = support[label] - max(support[rival] for rival in rivals)
    return (1 - math.tanh(lead / 2)) / 2
