"""Who is answering queries at present, and so could give a further vote."""

from collections import Counter, deque

LATEST_ANSWERS = 100
# Further votes are asked for a few at a time, and more as they are answered. If the others have left,
# little of the budget is lost in finding that out.
FIRST_TRIES = 5
TRIES_PER_ANSWER = 2


class Presence:
    def __init__(self) -> None:
        self._answers: deque[tuple[str, bool]] = deque(maxlen=LATEST_ANSWERS)

    def observe(self, annotator: str, *, further: bool) -> None:
        """An answer to a query. It is `further` if somebody else had answered before."""
        self._answers.append((annotator, further))

    @property
    def annotators(self) -> set[str]:
        return {name for name, _ in self._answers}

    def room(self, max_pending: int) -> int:
        """How many texts may wait for a further vote at once."""
        checks = Counter(name for name, further in self._answers if further)
        # One person who goes through another's old answers is no sign that the other is still there.
        mutual = checks.total() - max(checks.values(), default=0)
        return min(
            FIRST_TRIES + int(max(TRIES_PER_ANSWER, max_pending / LATEST_ANSWERS) * mutual), max_pending
        )
