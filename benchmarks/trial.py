"""What a contender is given and what it hands back. The peers' environment imports this too."""

import json
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from pathlib import Path

WARM_UP = 10


@dataclass(frozen=True)
class Trial:
    """One stream in one order."""

    texts: list[str]
    labels: list[str]
    budget: float
    seed: int
    delay: int = 0
    """Reviews that pass before an answer arrives."""
    wrong_answers: list[str | None] = field(default_factory=list)
    """For each review, what the labeler says if that is not its label."""

    @property
    def answers(self) -> list[str]:
        return [wrong or label for label, wrong in zip_longest(self.labels, self.wrong_answers)]

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.labels))


@dataclass
class Outcome:
    """For each review: the prediction made on arrival, its probability, and whether a label was bought."""

    predicted: list[str | None] = field(default_factory=list)
    confidence: list[float] = field(default_factory=list)
    queried: list[bool] = field(default_factory=list)
    cpu_seconds: float = 0.0


def save(record: Trial | Outcome, path: Path) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(asdict(record)))
    draft.replace(path)
