"""Which columns hold the text, the label, the id and the time: by flag, else by name, else by content."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from altext.errors import AltextError
from altext.sources import names
from altext.sources.profile import FEW, LONGEST_CLASS_NAME, Profile
from altext.sources.settings import NONE, SourceSettings
from altext.sources.table import Cells, Table

# How many times longer than its rivals a column must be to count as the text.
LONGER = 2.5
# A score with more values than this is a measurement.
MOST_RATINGS = 21


def flattened(cells: Cells, only: Collection[str] | None = None) -> Cells:
    """Nested objects as columns such as `review.text`."""
    flat: Cells = {}
    for name, cell in cells.items():
        if isinstance(cell, dict) and (only is None or name in only):
            flat |= {f"{name}.{inner}": value for inner, value in flattened(cell).items()}
        else:
            flat[name] = cell
    return flat


class Columns:
    def __init__(self, source: str, table: Table, settings: SourceSettings) -> None:
        self._source = source
        self._open_ended = table.header is None
        sample = list(map(flattened, table.sample))
        self.all = table.header or list(dict.fromkeys(name for cells in sample for name in cells))
        self._cells = {name: Profile(cells.get(name) for cells in sample) for name in self.all}
        self._nested = {name for cells in table.sample for name in cells if isinstance(cells[name], dict)}
        self.label_candidates: list[str] = []
        """Columns that might be the label, when none is clearly it."""

        flags = {role: getattr(settings, f"{role}_column") for role in ("text", "label", "id", "time")}
        given = {role: self._find(name, role) for role, name in flags.items() if name}
        self._free = [name for name in self.all if name not in given.values()]
        if given.get("text") and given["text"] == given.get("label"):
            raise AltextError(f"The column {given['text']!r} cannot be both the text and the label.")

        def choose(role: str, guess: Callable[[], str | None]) -> str | None:
            chosen = given[role] if role in given else guess()
            self._free = [name for name in self._free if name != chosen]
            return chosen

        self.text = choose("text", self._text) or self._no_text()
        self.label = choose("label", self._label)
        self.time = choose("time", self._time)
        self.id = choose("id", self._id)
        self.awaits_label = self._open_ended and not flags["label"] and self.label is None
        """In JSON, the first record that has a label may come late."""

    @cached_property
    def nests(self) -> set[str]:
        """The objects that hold a chosen column."""
        chosen = filter(None, (self.text, self.label, self.id, self.time))
        return self._nested.intersection(name.split(".")[0] for name in chosen)

    def is_usual_label(self, cell: str) -> bool:
        return bool(self.label and self._cells.get(self.label, Profile([])).values.count(cell) > 1)

    def look_for_label(self, columns: Iterable[str]) -> None:
        for name in columns:
            if self.awaits_label and name not in self._cells:
                self._cells[name] = Profile([])
                if names.is_wholly(name, names.CLASS | names.RATING):
                    self.label, self.awaits_label = name, False

    def named(self, wanted: str) -> str | None:
        alike = (name for name in self.all if names.same_name(name, wanted))
        return wanted if wanted in self.all else next(alike, None)

    def _find(self, wanted: str, role: str) -> str | None:
        if found := self.named(wanted):
            return found
        if wanted.isdecimal() and 0 < int(wanted) <= len(self.all):
            return self.all[int(wanted) - 1]
        if wanted == NONE:
            return None
        if self._open_ended and role == "label":
            return wanted
        raise self.missing(wanted, role)

    def missing(self, wanted: str, role: str) -> AltextError:
        return AltextError(
            f"{self._source} has no column named {wanted!r}; it has {listed(self.all)}. "
            f"Correct --{role}-column."
        )

    def _no_text(self) -> str:
        raise AltextError(
            f"No column of {self._source} looks like the text; it has {listed(self.all)}. "
            "Choose one with --text-column."
        )

    def _only(self, candidates: list[str], role: str) -> str:
        if len(candidates) > 1:
            raise AltextError(
                f"In {self._source}, the {role} could be any of the columns {listed(candidates)}. "
                f"Choose one with --{role}-column."
            )
        return candidates[0]

    def _named(self, kind: frozenset[str], among: Iterable[str] | None = None) -> list[str]:
        return [name for name in (self._free if among is None else among) if names.is_wholly(name, kind)]

    def _having(self, kind: frozenset[str], among: Iterable[str]) -> list[str]:
        return [name for name in among if not kind.isdisjoint(names.words(name))]

    def _text(self) -> str | None:
        cells = self._cells
        if exact := [name for name in self._free if names.words(name) == ["text"]]:
            return self._only(exact, "text")
        if len(self.all) == 1:
            return self._free[0] if self._free else None
        other_roles = self._named(names.KNOWN - names.TEXT)
        possible = [name for name in self._free if name not in other_roles and not cells[name].figures]
        prose = [name for name in possible if cells[name].prose]
        own = [name for name in prose if name not in self._having(names.REPLY | names.CIRCUMSTANCE, prose)]
        ending = [name for name in prose if names.words(name)[-1] in names.TEXT]
        for tier in (
            self._named(names.TEXT, prose),
            [name for name in ending if name not in self._having(names.REPLY, ending)],
            self._named(names.TEXT, [name for name in possible if not (own and cells[name].categories)]),
            [name for name in own if not cells[name].categories],
            own,
            [name for name in prose if not cells[name].categories],
        ):
            if tier:
                longest = max(cells[name].length for name in tier)
                return self._only([name for name in tier if cells[name].length * LONGER >= longest], "text")
        return None

    def _label(self) -> str | None:
        cells = self._cells
        if exact := [name for name in self._free if names.words(name) == ["label"]]:
            return self._only(exact, "label")

        def fits(name: str) -> bool:
            if names.words(name)[-1] in names.TOPIC and cells[name].lists:
                return False
            if names.words(name)[-1] in names.RATING:
                return len(cells[name].distinct) <= MOST_RATINGS
            return cells[name].categories or len(cells[name].values) < 10 * FEW

        kinds = names.CLASS | names.RATING | names.TOPIC
        ending = [name for name in self._free if names.words(name)[-1] in kinds and fits(name)]
        filled = [name for name in ending if cells[name].values]
        for tier in (self._named(kinds, filled), filled, self._named(kinds, ending)):
            # Beside a rating, a category is that of the product.
            if self._having(names.RATING, filled):
                tier = [name for name in tier if names.words(name)[-1] not in names.TOPIC]
            if tier:
                return self._only(tier, "label")
        return self._label_by_content()

    def _label_by_content(self) -> str | None:
        cells = self._cells
        ruled_out = self._having(names.ID | names.TIME | names.CIRCUMSTANCE, self._free)
        possible = [
            name
            for name in self._free
            if name not in ruled_out and not (cells[name].dates or cells[name].lists)
        ]
        candidates = [name for name in possible if cells[name].categories]
        # The start of a sorted file shows one class, and a tiny file may show each class once.
        if len(self.all) > 2 and self.all[0] != "column 1":
            candidates = [
                name for name in candidates if len(cells[name].distinct) > 1 or cells[name].verdicts
            ]
        elif not candidates and len(self.all) == 2:
            few = [name for name in possible if 0 < len(cells[name].values) < 4 and cells[name].tokens]
            candidates = [name for name in few if cells[name].length <= LONGEST_CLASS_NAME]
        candidates = [name for name in candidates if cells[name].verdicts] or candidates
        if len(candidates) == 1:
            return candidates[0]
        self.label_candidates = candidates
        return None

    def _time(self) -> str | None:
        dates = [name for name in self._free if self._cells[name].dates]
        return next(iter(self._named(names.TIME) + self._having(names.TIME, dates) + dates), None)

    def _id(self) -> str | None:
        unique = [name for name in self._free if self._cells[name].unique and self._cells[name].tokens]
        own = [name for name in unique if name not in self._having(names.CIRCUMSTANCE, unique)]
        named = sorted(self._named(names.ID), key=len)
        return next(iter(named + self._having(names.ID, own) + [n for n in own if n == self.all[0]]), None)


def listed(columns: list[str]) -> str:
    more = f" and {len(columns) - 20} more" if len(columns) > 20 else ""
    return ", ".join(repr(name[:60]) for name in columns[:20]) + more
