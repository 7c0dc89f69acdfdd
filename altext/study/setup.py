"""Everything that decides one run of a study, apart from the data and the seed."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, field_validator, model_validator

from altext.study.cleaning import Step

OURS = "ours"
# YAML takes 1e-3 for text.
_EXPONENT = re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+")

Mode = Literal["pool", "stream"]
Share = Annotated[float, Field(gt=0, lt=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Component(Strict):
    use: str
    """A built-in name, or package.module:Class."""
    settings: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, value: Any) -> Any:
        return {"use": value} if isinstance(value, str) else value

    @field_validator("settings")
    @classmethod
    def _read_exponents(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return {
            name: float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value
            for name, value in settings.items()
        }


class Representation(Component):
    cleaning: tuple[Step, ...] = ()
    language: str = "en"


class StrategySetup(Component):
    committee: tuple[Component, ...] = ()
    budget_manager: Component | None = None


class Division(Strict):
    """How the rows are divided."""

    test: Share = 0.2
    own_split: bool = False
    """Keep the source's own train and test parts, if it has them."""
    order: Literal["shuffled", "time", "file"] = "shuffled"
    balance: Literal["natural", "balanced"] = "natural"


class Setup(Division):
    representation: Representation = Representation(use=OURS)
    classifier: Component = Component(use=OURS)
    strategy: StrategySetup = StrategySetup(use="default")
    initial: Annotated[StrictInt, Field(ge=0)] | Share | Literal["all"] = 10
    """Labels at the start: a number, a share of all rows, or the whole pool."""

    @property
    def is_ours(self) -> bool:
        return self.classifier.use == OURS

    @property
    def division(self) -> Division:
        return Division(**{name: getattr(self, name) for name in Division.model_fields})

    def initial_labels(self, rows: int, pool: int) -> int:
        if self.initial == "all":
            return pool
        return min(self.initial if isinstance(self.initial, int) else round(self.initial * rows), pool)


class PoolSetup(Setup):
    first_batch: str = "random"
    batch: int = Field(default=10, ge=1)
    """Answers in each round."""
    rounds: int = Field(default=10, ge=0)
    annotators: int = Field(default=1, ge=1, le=1000)
    noise: float = Field(default=0, ge=0, le=1)
    """The chance that the worst annotator errs. The others are evenly spaced, down to 0."""
    votes: int = Field(default=1, ge=1)
    """The most votes on one review."""
    voting: Literal["fixed", "adaptive", "wrapper"] = "fixed"
    combine: Literal["majority", "dawid-skene"] = "majority"
    stopping: dict[str, Component] = Field(default_factory=dict)
    """Rules that watch the run and note where they would end it."""

    @model_validator(mode="after")
    def _can_vote(self) -> Self:
        if self.votes > self.annotators:
            raise ValueError(f"{self.votes} votes on a review need at least {self.votes} annotators")
        if self.voting == "wrapper" and self.is_ours:
            raise ValueError("voting by scikit-activeml's wrapper needs a classic classifier")
        return self


class StreamSetup(Setup):
    reviews: int | None = Field(default=None, ge=2)
    """How much of the training part is streamed, the initial labels included."""
    budget: float = Field(default=0.1, gt=0, le=1)
    window: int = Field(default=200, ge=1)
    """A classic classifier learns from the labels among this many of the latest reviews."""
    smoothing: float = Field(default=50, gt=0)
    """The standard deviation, in reviews, of the Gaussian filter on the curve."""

    @field_validator("initial")
    @classmethod
    def _leaves_a_stream(cls, initial: object) -> object:
        if initial == "all":
            raise ValueError("that leaves nothing to stream")
        return initial


SETUPS: dict[Mode, type[Setup]] = {"pool": PoolSetup, "stream": StreamSetup}
