"""The services' settings, in groups that commands combine. The docstrings are the command line's help."""

import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from altext.errors import AltextError
from altext.messages import Name
from altext.settings import MAX_CLASSES, LearnerSettings

KAFKA_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")
A_YEAR = 365 * 24 * 3600


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class BusOptions(Options):
    bus: str = Field(default=".altext", min_length=1)
    """A folder for the embedded log, or kafka://HOST:PORT, with commas between brokers."""
    project: str = "altext"
    """Topics are named after it, so that projects can share a bus."""
    broker_wait: float = Field(default=60, ge=0)
    """Seconds to wait for a Kafka broker that is still starting."""

    @field_validator("bus")
    @classmethod
    def _is_a_folder_or_brokers(cls, bus: str) -> str:
        scheme, separator, servers = bus.partition("://")
        if separator:
            addresses = [KAFKA_ADDRESS.fullmatch(server) for server in servers.split(",")]
            if scheme != "kafka" or not all(found and 0 < int(found[1]) < 2**16 for found in addresses):
                raise ValueError("expected a folder or kafka://HOST:PORT")
        elif KAFKA_ADDRESS.fullmatch(bus.split(",")[0]):
            raise ValueError("a broker's address needs kafka:// in front")
        return bus

    @field_validator("project")
    @classmethod
    def _can_name_topics(cls, project: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", project):
            raise ValueError("expected up to 100 letters, digits, dots, dashes and underscores")
        return project


class SeedOptions(Options):
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds every random choice."""


class SourceOptions(SeedOptions):
    limit: int | None = Field(default=None, ge=1, lt=2**63)
    """Take only this many reviews, after any shuffle."""
    shuffle: bool = False
    """Shuffle a file by the seed. The built-in sources always are."""
    text_column: str = "text"
    """The column that holds the text."""
    label_column: str | None = None
    """The column that holds the labels, if it is not named 'label'."""


class RateOptions(Options):
    rate: float | None = Field(default=None, ge=0.001, le=1e9)
    """Reviews to send each second. By default, as many as possible."""


class NoiseOptions(SeedOptions):
    label_noise: float = Field(default=0, ge=0, le=1)
    """The chance that a simulated answer is wrong."""


class OracleOptions(NoiseOptions):
    delay: float = Field(default=0, ge=0, le=A_YEAR)
    """Seconds that the simulated oracle takes to answer."""


class SimulationOptions(NoiseOptions):
    label_delay: int = Field(default=0, ge=0)
    """Reviews that pass before a simulated answer arrives."""


class IdleOptions(Options):
    exit_when_idle: float | None = Field(default=None, gt=0)
    """Exit after this many seconds with nothing to do."""


class WaitOptions(Options):
    wait_for_labels: bool = False
    """Take each batch's answers before reading on, as a replay at full speed must."""


class MetricsOptions(Options):
    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    """Serve Prometheus metrics on this port."""
    metrics_host: str = Field(default="127.0.0.1", min_length=1)
    """The address that the metrics port is bound to."""


class LearnerOptions(LearnerSettings):
    close_read: float | Literal["auto"] | None = None  # type: ignore[assignment]
    """Share of reviews that the transformer reads, from 0 to 1, or 'auto' to follow spare CPU.
    By default 0.25 in simulate and demo, and auto in learn and run."""
    classes: tuple[Name, ...] = Field(default=(), max_length=MAX_CLASSES)
    """The classes, separated by commas. Their names give predictions before the first label."""

    @field_validator("close_read", mode="plain")
    @classmethod
    def _is_a_share_or_auto(cls, value: Any) -> float | str | None:
        if value is None or value == "auto":
            return value  # type: ignore[no-any-return]
        try:
            if 0 <= float(value) <= 1:
                return float(value)
        except (TypeError, ValueError):
            pass
        raise ValueError("expected a share from 0 to 1, or 'auto'")

    @field_validator("classes", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        if isinstance(value, list | tuple) and len(value) == 1:
            value = value[0]
        return value.split(",") if isinstance(value, str) else value

    @field_validator("classes")
    @classmethod
    def _are_several(cls, classes: tuple[str, ...]) -> tuple[str, ...]:
        if len(classes) == 1 or len(set(classes)) < len(classes):
            raise ValueError("expected two or more names, each given once")
        return classes

    @property
    def fixed_share(self) -> float | None:
        return self.close_read if isinstance(self.close_read, float) else None

    def for_learner(self, **changes: Any) -> LearnerSettings:
        """Without a fixed share to read closely, the learner's own default stands."""
        chosen = {name: getattr(self, name) for name in LearnerSettings.model_fields}
        if self.fixed_share is None:
            del chosen["close_read"]
        settings = LearnerSettings(**chosen | changes)
        if unknown := settings.class_descriptions.keys() - settings.classes:
            raise AltextError(
                f"class_descriptions has {min(unknown)!r}, which is not one of the classes "
                f"({', '.join(settings.classes) or 'none are given'}). Correct it, or add it to --classes."
            )
        return settings


class Settings(
    MetricsOptions,
    WaitOptions,
    IdleOptions,
    SimulationOptions,
    OracleOptions,
    RateOptions,
    SourceOptions,
    BusOptions,
    LearnerOptions,
):
    """Every setting, so that one file or one environment can serve all the commands."""
