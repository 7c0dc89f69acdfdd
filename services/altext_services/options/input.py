"""Which topic a learner takes its reviews from, and where their texts are."""

import re
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from altext_services.options.base import WITH_COMMAS, Options

WHOLE_VALUE = "@value"
KEY = "@key"
FieldPath = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class InputOptions(Options):
    input_topic: str | None = None
    """An existing Kafka topic to read in place of the project's own reviews. It is remembered."""
    input_from: Literal["start", "end"] | None = None
    """Where in that topic a new project begins. By default, at its start."""
    input_text: Annotated[tuple[FieldPath, ...], WITH_COMMAS] = Field(default=(), max_length=20)
    """The JSON fields to join, as in subject,message.body; or @value for plain text. By default, text."""
    input_id: FieldPath | None = None
    """The JSON field that holds the id, or @key for the record's key. By default, id."""

    @field_validator("input_topic")
    @classmethod
    def _is_a_topic_name(cls, topic: str | None) -> str | None:
        if topic is not None and not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", topic):
            raise ValueError("expected up to 249 letters, digits, dots, dashes and underscores")
        return topic

    @field_validator("input_text")
    @classmethod
    def _is_fields_or_the_whole_value(cls, fields: tuple[str, ...]) -> tuple[str, ...]:
        if WHOLE_VALUE in fields and len(fields) > 1:
            raise ValueError(f"expected either fields or {WHOLE_VALUE}")
        return fields
