"""What each writer commits along with its records, so that a successor can go on from there."""

from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from altext.errors import AltextError
from altext.labels.classes import Scheme
from altext.messages import explain
from altext_services.bus.contract import Bus, BusError, Fenced, Transaction

FORMAT = 2
PROJECT = "project"
ORACLE = "oracle"
POOL = "pool"
WEB = "web"
MODEL = "model"
PRODUCER, SEEDS = "producer-", "seeds-"
"""The beginnings of names, which a file's digest completes."""


class Checkpoint(BaseModel):
    format: int = FORMAT

    def encode(self) -> bytes:
        """In today's format, whichever it was read in. That is all the migration that format 1 needs."""
        return self.model_copy(update={"format": FORMAT}).model_dump_json().encode()


class ProjectCheckpoint(Scheme, Checkpoint):
    multi_label: bool = False
    """Whether a text may have several labels."""
    topic_ids: dict[str, str] = {}
    """What the bus knows each topic by, so that one which was made anew can be told from it."""


class ProducerCheckpoint(Checkpoint):
    sent: int = 0
    shuffle_seed: int | None = None
    """The order in which `sent` counts rows."""
    columns: tuple[str, str] = ("text", "label")
    """Where the texts and labels that were sent came from."""
    label_map: str | None = None
    path: str | None = None
    """Where the file was, so that no export overwrites it. Checkpoints from before it was kept have none."""


class ModelCheckpoint(Checkpoint):
    settings: dict[str, Any] = {}
    """Those that shape the model, where the latest learner's were not the defaults."""
    is_file: bool = False
    """Whether the reviews are a file that is being labelled, and so in no order of time."""


class PartitionCheckpoint(Checkpoint):
    position: int = 0
    records: int = 0
    predictions: int = 0
    close_reads: int = 0
    credit_units: int = 0
    opened_among: int = 0
    """How many partitions shared the warm-up credit."""
    stable_after: int | None = None
    """Predictions were stable, after this many drifts and new classes."""
    checked: dict[str, int] = {}
    """In partition 0: for `queries` and `labels`, the offset before which bad records have their reject."""


Kind = TypeVar("Kind", bound=Checkpoint)


class Checkpoints:
    """All of a project's checkpoints, as they stood when they were read."""

    def __init__(self, bus: Bus, *, wait: bool = True) -> None:
        self._stored = bus.checkpoints(wait=wait)
        for name in self._stored:
            if (found := self.get(name, Checkpoint).format) > FORMAT:
                raise AltextError(
                    f"Project {bus.project!r} has format {found}, and this altext reads {FORMAT}. Upgrade it."
                )
        if self.get(PROJECT, ProjectCheckpoint).multi_label:
            raise AltextError(
                f"Texts in {bus.project!r} have several labels, and this altext gives one. Upgrade it."
            )

    def get(self, name: str, kind: type[Kind]) -> Kind:
        """A writer that has never committed is at the start."""
        try:
            return kind.model_validate_json(self._stored.get(name, b"{}"))
        except ValidationError as error:
            raise AltextError(f"The checkpoint {name!r} is damaged: {explain(error)}") from None

    def partition(self, number: int) -> PartitionCheckpoint:
        return self.get(partition_writer(number), PartitionCheckpoint)

    def say_stable(self, changes: int) -> bool:
        """Whether a learner has found its predictions stable since the last drift or new class."""
        return any(place.stable_after == changes for place in self._partitions())

    def _partitions(self) -> list[PartitionCheckpoint]:
        return [self.get(name, PartitionCheckpoint) for name in self._stored if name.startswith("learner-")]

    @property
    def records_read(self) -> int:
        return sum(place.records for place in self._partitions())

    @property
    def share_read_closely(self) -> float:
        places = self._partitions()
        return sum(each.close_reads for each in places) / max(1, sum(each.predictions for each in places))

    @property
    def model(self) -> ModelCheckpoint:
        return self.get(MODEL, ModelCheckpoint)

    @property
    def have_asked(self) -> bool:
        """Whether any service has been at work that gets people's labels."""
        return bool(self.records_read or {POOL, WEB} & self._stored.keys())

    @property
    def scheme(self) -> Scheme:
        return self.get(PROJECT, ProjectCheckpoint)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.scheme.classes


def partition_writer(number: int) -> str:
    return f"learner-{number}"


def change_scheme(bus: Bus, change: Callable[[Scheme], Scheme]) -> None:
    amend(bus, PROJECT, lambda stored: change(stored.scheme))


def amend(bus: Bus, name: str, change: Callable[[Checkpoints], BaseModel]) -> None:
    """Replace a checkpoint that any service may write, with no other change in between."""
    try:
        with closing(bus.writer(name)) as writer:
            bus.commit(Transaction(writer, [], change(Checkpoints(bus)).model_dump_json().encode()))
    except Fenced:
        # Replicas that start together race here, and the loser only has to look again.
        raise BusError(f"another service was storing the {name} settings") from None
