"""What a user can say about how a file is read. Whatever is left unsaid is found from the file."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from altext.sources.labels import LabelMap

NONE = "none"


class FileSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    text_column: str | None = None
    """The name or number of the column of texts."""
    id_column: str | None = None
    """The name or number of the column of your own ids, or 'none'."""
    encoding: str = "utf-8"
    """The file's encoding, such as cp1252 or utf-16."""
    separator: str | None = None
    """The character between cells, 'tab', or 'none' for one review a line."""
    header: bool | None = None
    """Whether the first row names the columns."""
    sheet: str | None = None
    """The sheet of a workbook."""
    limit: int | None = Field(default=None, ge=1, lt=2**63)
    """Take only this many reviews, after any shuffle."""

    @field_validator("encoding", "seed_encoding", check_fields=False)
    @classmethod
    def _is_a_text_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError("expected a name such as utf-8, cp1252 or utf-16") from None
        return encoding

    @field_validator("separator")
    @classmethod
    def _is_one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator not in (None, NONE) and (len(separator) != 1 or separator in '"\r\n'):
            raise ValueError("expected one character, 'tab' or 'none'")
        return separator


class SourceSettings(FileSettings):
    label_column: str | None = None
    """The name or number of the column of labels, or 'none'."""
    time_column: str | None = None
    """The name or number of the column of times, or 'none'."""
    label_map: str | None = None
    """Turns labels into classes, as in '1-2=negative,4-5=positive', for which 'stars' is short.
    Other rows are left unlabelled."""
    shuffle: bool = False
    """Shuffle a file by the seed. The built-in sources always are."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds every random choice."""
    seed_labels: str | None = None
    """A file of texts with labels to start from. They cost no budget."""
    seed_encoding: str = "utf-8"
    """The encoding of the file of seed labels."""

    @field_validator("label_map", mode="before")
    @classmethod
    def _is_a_label_map(cls, rules: Any) -> Any:
        if isinstance(rules, dict):
            rules = ",".join(f"{label}={name or ''}" for label, name in rules.items())
        if isinstance(rules, str):
            LabelMap(rules)
        return rules
