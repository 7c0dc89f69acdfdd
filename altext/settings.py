"""What a user can choose about the learner."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from altext.errors import AltextError
from altext.messages import MAX_VOTES, Combine, explain

DEFAULT_MODEL = "intfloat/e5-small-v2"
MAX_CLASSES = 200


class LearnerSettings(BaseModel):
    """The settings of one learner. The same values and seed give the same decisions."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    budget: float = Field(default=0.1, ge=0, le=1)
    """Labels that may be requested for each review seen."""
    warm_up: int = Field(default=10, ge=0)
    """Labels that may be requested at the start, on top of the budget."""
    strategy: str = "default"
    """How reviews are chosen for labeling: default, random, the name of a scikit-activeml stream
    strategy, or package.module:Class."""
    strategy_settings: dict[str, Any] = Field(default_factory=dict)
    """Arguments for the strategy's class."""
    budget_manager: str | None = None
    """For a scikit-activeml strategy: the name of a budget manager, or package.module:Class."""
    budget_manager_settings: dict[str, Any] = Field(default_factory=dict)
    """Arguments for the budget manager's class."""
    max_pending: int = Field(default=200, ge=5, le=100_000)
    """The most queries that may wait for an answer. The learner grows pickier as they pile up."""
    expire_after: float = Field(default=86_400, gt=0, le=1e9)
    """Seconds after which an unanswered query gives up its place."""
    votes: int = Field(default=1, ge=1, le=MAX_VOTES)
    """How many annotators are asked about each text, if that many are at work. Each vote spends budget."""
    max_votes: int = Field(default=3, ge=1, le=MAX_VOTES)
    """Up to this many are asked where the model or the other votes disagree with a label."""
    combine: Combine | None = None
    """How votes become a label. It holds for the whole project from the next query on.
    By default the project's method stays, and a new project has dawid-skene."""
    stop_when_stable: bool = False
    """Once new labels no longer change the predictions, pay for audits alone until drift is seen."""
    window: int = Field(default=1000, ge=10, le=5000)
    """How many of the latest labels the Parzen classifier keeps."""
    close_read: float = Field(default=0.25, ge=0, le=1)
    """Share of reviews that the transformer reads, from 0 to 1."""
    model: str = Field(default=DEFAULT_MODEL, min_length=1)
    """A BERT-family text model: a Hugging Face name, a folder, or 'multilingual'."""
    classes: tuple[str, ...] = ()
    """The classes, if known. Their names give predictions before the first label."""
    class_descriptions: dict[str, str] = Field(default_factory=dict)
    """A sentence for a class, read in place of its name."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds every random choice."""


def checked_settings(settings: Mapping[str, Any]) -> LearnerSettings:
    try:
        return LearnerSettings(**settings)
    except ValidationError as error:
        raise AltextError(f"{explain(error)}.") from None
