"""Another program's topic as a project's input: its records are read as ordinary reviews."""

import json
import re
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from altext.messages import BadRecord, Review, explain, record_value
from altext_services.options.input import KEY, WHOLE_VALUE

INPUT = "input"
"""The checkpoint that holds a project's ForeignInput."""
# Avro and Protobuf around a short text can be valid UTF-8.
BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


class ForeignInput(BaseModel):
    format: int = 1
    topic: str
    origin: Literal["start", "end"] = "start"
    text: tuple[str, ...] = ("text",)
    id: str = "id"
    starts: dict[int, int] = {}
    """For each partition, the first offset that belongs to the project."""

    def review(self, key: bytes | None, value: bytes | None) -> Review:
        """Raises BadRecord, which says what is wrong."""
        value = record_value(value)
        document = None if self.text == (WHOLE_VALUE,) else _parse(value)
        text = _plain_text(value) if document is None else self._joined(document)
        own_id = _printable(key) if self.id == KEY else find(document, self.id)
        try:
            return Review(text=text, id=str(own_id) if type(own_id) in (str, int) and own_id != "" else None)
        except ValidationError as error:
            raise BadRecord(explain(error)) from None

    def _joined(self, document: Any) -> str:
        parts = {field: part for field in self.text if (part := find(document, field)) is not None}
        if not parts:
            raise BadRecord(f"there is no field {' or '.join(self.text)}")
        for field, part in parts.items():
            if not isinstance(part, str):
                raise BadRecord(f"{field}: expected a string, not {json.dumps(part):.40}")
        return "\n\n".join(part for part in parts.values() if part)


def find(document: Any, path: str) -> Any:
    """The value at a path such as `message.parts.0.body`, or None. A name may itself hold dots."""
    if isinstance(document, dict) and path in document:
        return document[path]
    step, dot, rest = path.partition(".")
    if isinstance(document, list) and step.isdecimal() and int(step) < len(document):
        return find(document[int(step)], rest) if dot else document[int(step)]
    return find(document.get(step), rest) if dot and isinstance(document, dict) else None


def _parse(value: bytes) -> Any:
    try:
        document = from_json(value)
    except ValueError as error:
        raise BadRecord(f"Invalid JSON: {error}") from None
    if not isinstance(document, dict | list):
        raise BadRecord("the value is not a JSON object")
    return document


def _plain_text(value: bytes) -> str:
    try:
        text = value.decode()
    except UnicodeDecodeError:
        raise BadRecord("the value is not UTF-8 text") from None
    if BINARY.search(text):
        raise BadRecord("the value is binary, not text")
    return text


def _printable(key: bytes | None) -> str:
    try:
        return _plain_text(key or b"")
    except BadRecord:
        return (key or b"").hex()
