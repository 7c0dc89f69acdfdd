"""What a user can choose about the learner."""

from pydantic import BaseModel, ConfigDict, Field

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
    """How reviews are chosen for labeling: default or random."""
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
