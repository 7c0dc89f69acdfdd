"""Who is answering queries at present, and so could give a further vote."""

from collections import deque

LATEST_ANSWERS = 100
# Further votes are asked for a few at a time, and more as they are answered. If the others have left,
# little of the budget is lost in finding that out.
FIRST_TRIES = 5
TRIES_PER_ANSWER = 2


class Presence:
    def __init__(self) -> None:
        self._names: deque[str] = deque(maxlen=LATEST_ANSWERS)
        self._further: deque[bool] = deque(maxlen=LATEST_ANSWERS)

    def observe(self, annotator: str, *, further: bool) -> None:
        """An answer to a query. It is `further` if somebody else had answered before."""
        self._names.append(annotator)
        self._further.append(further)

    @property
    def annotators(self) -> set[str]:
        return set(self._names)

    @property
    def most_further_votes(self) -> int:
        """How many may be awaited at once."""
        return FIRST_TRIES + TRIES_PER_ANSWER * sum(self._further)
