"""The JSON values on a project's topics. Unknown keys are ignored, so other programs may add their own."""

from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticUseDefault, to_json

from altext.errors import AltextError

# Together these keep every record that altext derives from a review under Kafka's limit of 1 MiB.
MAX_TEXT_CHARACTERS = 100_000
MAX_NAME_CHARACTERS = 200
MAX_RECORD_BYTES = 900_000
MAX_META_BYTES = 100_000
QUOTED_BYTES = 100_000
MAX_VOTES = 25

Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_CHARACTERS)]
Name = Annotated[Id, StringConstraints(strip_whitespace=True)]
Reason = Literal["warm-up", "strategy", "audit", "pool", "vote"]
Combine = Literal["dawid-skene", "majority"]
_TEXTS = TypeAdapter(list[Text])


def _or_default(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


# Format 1 left these keys to other programs, so a value of another shape counts as missing.
SINCE_FORMAT_2 = WrapValidator(_or_default)
UNLESS_NONE = Field(exclude_if=lambda value: value is None)


class Message(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    def encode(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self, exclude_defaults=True)

    @classmethod
    def decode(cls, value: bytes | None) -> Self:
        """Raises BadRecord, which says what is wrong."""
        value = record_value(value)
        try:
            message: Self = cls.__pydantic_validator__.validate_json(value)
        except ValidationError as error:
            raise BadRecord(explain(error)) from None
        return message


class BadRecord(ValueError):
    """A record that belongs on `rejects`."""


def record_value(value: bytes | None) -> bytes:
    """Raises BadRecord for a tombstone, or a record that is too large to look into."""
    if value is None:
        raise BadRecord("the record has no value")
    if len(value) > MAX_RECORD_BYTES:
        raise BadRecord(f"the record has {len(value):,} bytes; the limit is {MAX_RECORD_BYTES:,}")
    return value


def explain(error: ValidationError) -> str:
    """The first few problems in plain words, each with the field that has it."""
    problems = []
    for problem in error.errors(include_url=False)[:3]:
        field = ".".join(map(str, problem["loc"]))[:MAX_NAME_CHARACTERS]
        words = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {words}" if field else words)
    return "; ".join(problems)


def checked_texts(texts: Iterable[str]) -> list[str]:
    """What a program hands over as a list of texts."""
    # Going through a string gives its letters, and going through a data frame, its columns' names.
    if isinstance(texts, str | bytes) or hasattr(texts, "columns"):
        raise AltextError(f"Expected a list or one column of texts, not a {type(texts).__name__}.")
    try:
        return _TEXTS.validate_python(list(texts))
    except ValidationError as error:
        raise AltextError(f"Text number {explain(error)}.") from None


def likeliest_three(probabilities: Mapping[str, float]) -> dict[str, float]:
    """With many classes, all of a query's probabilities would take more room than its text."""
    if len(probabilities) <= 3:
        return dict(probabilities)
    return {name: probabilities[name] for name in nlargest(3, probabilities, probabilities.__getitem__)}


class Review(Message):
    """A text to classify. It never carries a label."""

    text: Text
    id: Annotated[Id, Field(coerce_numbers_to_str=True)] | None = None
    time: float | Id | None = None
    meta: dict[str, JsonValue] | None = None

    def id_at(self, partition: int, offset: int) -> str:
        """One that has no id is known by its place on the log."""
        return self.id or f"{partition}-{offset}"

    @field_validator("meta")
    @classmethod
    def _fits_in_a_prediction(cls, meta: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        encoded = to_json(meta)
        if encoded != to_json(meta, inf_nan_mode="null"):
            raise ValueError("a number is NaN or infinite; write null or a string instead")
        if len(encoded) > MAX_META_BYTES:
            raise ValueError(f"the limit is {MAX_META_BYTES:,} bytes")
        return meta


class PredictionRecord(Message):
    id: str
    label: str | None
    probabilities: dict[str, float]
    queried: bool
    meta: dict[str, JsonValue] | None
    sure: Annotated[bool | None, SINCE_FORMAT_2, UNLESS_NONE] = None
    labels: Annotated[list[str] | None, SINCE_FORMAT_2, UNLESS_NONE] = None


class Query(Message):
    """A request for a label, with the prediction that was made when its review arrived."""

    id: Id
    review: Id
    text: Text
    reason: Reason
    label: str | None
    probabilities: dict[str, float]
    raw: Annotated[dict[str, float], SINCE_FORMAT_2] = {}
    """The model's three largest, before they were calibrated or adjusted to the stream's class shares."""
    priority: float = 0.0
    """Serve the highest first."""
    time: float = 0.0
    expires: float | None = None
    weight: Annotated[float, Field(ge=1, le=1e15)] = 1.0
    """How many reviews an audit stands for."""
    chance: Annotated[float | None, Field(gt=0, le=1), SINCE_FORMAT_2] = None
    """With which its review was asked about, where that is known."""
    drifts: int = 0
    """How many the learner knew of when it made the prediction."""
    votes: Annotated[int, Field(ge=1, le=MAX_VOTES)] = 1
    """How many annotators are to answer in all. With the reason `vote`, that is one more than before."""
    combine: Combine | None = None
    """Sets how the whole project's votes become labels, for every reader of the log."""

    @property
    def cost(self) -> int:
        """How many answers it requests."""
        return 1 if self.reason == "vote" else self.votes


class Label(Message):
    """An annotator's answer about a text, which is named by its query's `id` or given in full."""

    id: Id | None = None
    text: Text | None = None
    annotator: Name = "anonymous"
    label: Annotated[Name, Field(coerce_numbers_to_str=True)] | None = None
    skip: bool = False
    retract: bool = False
    source: Annotated[Literal["person", "model"], SINCE_FORMAT_2] = "person"
    correction: Annotated[bool, SINCE_FORMAT_2] = False
    """Whether it was given with the text's standing label in view."""
    labels: Annotated[list[Name] | None, SINCE_FORMAT_2] = None
    """In place of `label`, in a project whose texts have several."""

    @model_validator(mode="after")
    def _says_one_thing_about_one_text(self) -> Self:
        if self.id is None and not (self.text and self.text.strip()):
            raise ValueError("give the query's id, or the text")
        if (self.label is not None) + self.skip + self.retract != 1:
            raise ValueError("give exactly one of label, skip and retract")
        return self


class Truth(Message):
    """A replayed file's own label for a review."""

    id: Id
    label: Name


class OwnLabel(Message):
    """A record on `truth`. One with no `label` is there for exports alone, and the oracle passes over it."""

    id: Id
    label: Name | None
    cells: dict[str, JsonValue] | None = None
    """The label's column and cell as the file has them, unless that is just `label` again."""


class Reject(Message):
    """A record that could not be used: where it is, why, and its first bytes."""

    topic: str
    partition: int
    offset: int
    reason: str
    record: str | None
