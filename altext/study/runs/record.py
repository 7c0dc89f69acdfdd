"""What one run leaves behind."""

from typing import Any, NamedTuple

from pydantic import BaseModel, Field


class CurvePoint(NamedTuple):
    place: int
    """Where on the curve: labels spent in a pool, reviews seen in a stream."""
    labels: int
    accuracy: float


class Answer(NamedTuple):
    step: int
    """The round, or the place in the stream. Initial labels have 0."""
    row: int
    """The row's number in the source."""
    label: str
    annotator: str | None = None


class Outcome(BaseModel):
    curve: list[CurvePoint]
    confusion: list[list[int]]
    """On the test part after the last round, or over the whole stream."""
    answers: list[Answer]
    stops: dict[str, CurvePoint | None] = Field(default_factory=dict)
    """Where each stopping rule would have ended the run."""
    phases: list[str] = Field(default_factory=list)
    """For a strategy that has phases, the one that chose each round."""


class Run(Outcome):
    format: int = 1
    data: str
    """The digest of the rows."""
    setup: dict[str, Any]
    seed: int
    versions: dict[str, str]
    cpu_seconds: float
