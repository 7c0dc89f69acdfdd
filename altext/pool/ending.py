"""The stopping rules as a job applies them: to a project's state, and to our model's view of a pool."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from altext.errors import AltextError
from altext.labels.state import ProjectState
from altext.model.model import Model
from altext.pool.shortlist import Candidate, Shortlist, in_parts
from altext.pool.stopping import LabelsSpent, StoppingRule, make_stopping_rule

STOP_SET = 1000


class Ending:
    def __init__(self, rules: Sequence[str], seed: int) -> None:
        """Each rule is a name, or name=threshold."""
        made = [(rule.partition("=")[0].strip(), _parse(rule)) for rule in rules]
        limits = [rule.threshold for _, rule in made if isinstance(rule, LabelsSpent)]
        self._most_labels = min(limits, default=math.inf)
        self._rules = [(name, rule) for name, rule in made if not isinstance(rule, LabelsSpent)]
        self._rng = np.random.default_rng(seed)
        self._stop_set: list[str] = []

    @property
    def judges_model(self) -> bool:
        return bool(self._rules)

    def room(self, state: ProjectState) -> float:
        """How many more answers may be requested. Those that are awaited count as spent."""
        awaited = sum(request.votes - len(state.annotations(request.id)) for request in state.queries.open())
        return max(0, self._most_labels - _votes_given(state) - awaited)

    def reached(self, model: Model, state: ProjectState, reviews: Iterable[Candidate]) -> str | None:
        """Call it once a round. It names the first rule that says to stop."""
        if not self.judges_model:
            return None
        if not self._stop_set:
            sample = Shortlist(STOP_SET, lambda key: key not in state.labels)
            for part in in_parts(reviews):
                sample.offer(part, self._rng.random(len(part)))
            self._stop_set = [entry.text for entry in sample.entries()]
        # A model that has only class names to go by may be sure of itself, but has learned nothing.
        if not state.labels:
            return None
        # Each round's model numbers the classes as it meets them, which a corrected label can change.
        probabilities = model.probabilities(self._stop_set)[:, np.argsort(model.classes)]
        labels = _votes_given(state)
        return next(iter([name for name, rule in self._rules if rule.stops(probabilities, labels)]), None)


def _votes_given(state: ProjectState) -> int:
    return sum(len(state.votes(key)) for key in state.labels)


def _parse(rule: str) -> StoppingRule:
    name, equals, threshold = map(str.strip, rule.partition("="))
    try:
        return make_stopping_rule(name, float(threshold) if equals else None)
    except ValueError:
        raise AltextError(f"The stopping rule {rule!r:.80} needs a number after its equals sign.") from None
