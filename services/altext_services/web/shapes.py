"""The JSON that the HTTP API takes and gives. The docstrings are its OpenAPI descriptions."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from altext.messages import Id, Label, Name, PredictionRecord, Reason, Review, Text

MOST_ITEMS = 1000
MOST_CARDS = 100
MOST_GUIDELINE_CHARACTERS = 20_000
LEASE_SECONDS = 120


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Problem(Shape):
    detail: str
    """What is wrong, in a sentence."""


class StrictReview(Review):
    """A text to classify. It never carries a label."""

    model_config = ConfigDict(extra="forbid", title="Review")


class StrictLabel(Label):
    """An annotator's answer about a text, which is named by its `id` or given in full."""

    model_config = ConfigDict(extra="forbid", title="Label")


class Reviews(Shape):
    reviews: list[StrictReview] = Field(max_length=MOST_ITEMS)


class Accepted(Shape):
    ids: list[str]
    """Each review's id, in order. One that had none was given one."""


class Predictions(Shape):
    predictions: list[PredictionRecord]
    next: str | None = None
    """Without `id`: pass this as `after` to go on from here."""


class Texts(Shape):
    texts: list[Text] = Field(max_length=MOST_CARDS)


class Verdict(Shape):
    label: str | None
    confidence: float
    probabilities: dict[str, float]


class Verdicts(Shape):
    predictions: list[Verdict]
    labels: int
    """How many the model rests on."""


class Guess(Shape):
    label: str
    probability: float


class Card(Shape):
    id: str
    text: str
    reason: Reason
    guess: Guess | None
    """The model's, if it was asked for. An audit never shows one."""


class Claim(Shape):
    annotator: Name
    count: int = Field(default=1, ge=0, le=MOST_CARDS)
    """How many new queries to take."""
    seconds: float = Field(default=LEASE_SECONDS, ge=1, le=3600)
    """For how long nobody else gets them."""
    guess: bool = False
    """Show the model's guess, except on audits."""
    holder: Id | None = None
    """Names this client across calls, so that it can keep queries for longer, or give them back."""
    keep: list[Id] = Field(default=[], max_length=MOST_ITEMS)
    """The holder's queries to renew. Its others are given back."""


class Cards(Shape):
    queries: list[Card]
    kept: list[Card] = []
    """Those of `keep` that are still the holder's to answer."""
    waiting: int
    """How many queries are open to this annotator, whoever holds them."""


class Labels(Shape):
    labels: list[StrictLabel] = Field(max_length=MOST_ITEMS)
    holder: Id | None = None
    """A query whose label is retracted goes back to this holder."""


class Item(Shape):
    id: str
    text: str
    label: str | None
    """The label that stands."""
    votes: dict[str, str | None]
    """Each annotator's label, or null for a skip."""
    time: float | None = None
    guess: Guess | None = None


class Items(Shape):
    items: list[Item]
    next: int | None = None
    """Pass this as `before` for the next page."""


class Standing(Shape):
    id: str
    label: str | None
    votes: dict[str, str | None]


class Saved(Shape):
    saved: list[Standing]
    """Where each text stands, now that the bus has the labels."""


class ClassChange(Shape):
    action: Literal["add", "rename", "merge", "restore"]
    name: Name
    to: Name | None = None
    """The new name, or the class to merge into."""


class Guidelines(Shape):
    guidelines: Annotated[str, StringConstraints(max_length=MOST_GUIDELINE_CHARACTERS)]


class Progress(Shape):
    step: str
    done: int
    total: int
    """0 if it is not known."""


class Project(Shape):
    project: str
    identity: str
    """Differs between projects of one name on different buses."""
    source: str | None
    """The file, under `altext label`."""
    classes: list[str]
    renamed: dict[str, str]
    """Former names, each with the class that its labels count as."""
    guidelines: str
    reviews: int
    texts: int
    """Distinct reviews that the index holds."""
    labels: int
    indexing: Progress | None
    exporting: Progress | None
    trouble: str | None
    """Why nothing can be saved just now."""
