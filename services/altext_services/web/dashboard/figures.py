"""The JSON behind the dashboard."""

from typing import Literal

from altext_services.web.shapes import Shape


class Accuracy(Shape):
    accuracy: float
    low: float
    high: float
    """The ends of the 95% interval."""
    audits: int


class Point(Accuracy):
    query: int
    era: int
    """How many drifts had begun by then."""


class Budget(Shape):
    spent: int
    allowed: int
    """Answers that the stream's learners could have requested by now."""


class Queue(Shape):
    pending: int
    short_of_votes: int
    expired: int
    held: int
    people: int


class ClassFigures(Shape):
    name: str
    labels: int
    predicted: float | None
    """Its share of the latest predictions, or under `altext label` of those for a sample of the file."""
    words: list[str]


class Throughput(Shape):
    seconds: int
    """The length of each period. The rates are for a minute, oldest first."""
    predictions: list[float]
    labels: list[float]


class Member(Shape):
    name: str
    answers: int
    compared: int
    accuracy: float | None


class Team(Shape):
    annotators: list[Member]
    compared: int
    agreement: float | None
    alpha: float | None


class Outlook(Shape):
    verdict: Literal["unknown", "early", "helping", "settled"]
    recent_labels: int = 0
    changed: float | None = None
    """The share of predictions that those labels changed."""


class Figures(Shape):
    accuracy: Accuracy | None
    curve: list[Point]
    queries: int
    drifts: list[int]
    """The number of the query at which each first showed."""
    labels: int
    budget: Budget | None
    queue: Queue
    classes: list[ClassFigures]
    throughput: Throughput
    team: Team
    outlook: Outlook
    model_trouble: str | None
