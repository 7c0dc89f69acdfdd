"""The learner's settings, as the command line takes them."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from altext.errors import AltextError
from altext.messages import Name
from altext.settings import MAX_CLASSES, LearnerSettings
from altext_services.options.base import WITH_COMMAS


class LearnerOptions(LearnerSettings):
    close_read: float | Literal["auto"] | None = None  # type: ignore[assignment]
    """Share of reviews that the transformer reads, from 0 to 1, or 'auto' to follow spare CPU.
    By default 0.25 in simulate and demo, and auto in learn and run."""
    classes: Annotated[tuple[Name, ...], WITH_COMMAS] = Field(default=(), max_length=MAX_CLASSES)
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
