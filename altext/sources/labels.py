"""From a file's label cells to classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from altext.errors import AltextError
from altext.messages import MAX_NAME_CHARACTERS

SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!")
MISSING = frozenset({"", "na", "n/a", "nan", "null", "<na>", r"\n", *SPREADSHEET_ERRORS})
WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0{0,2}|\.0+)?(?:[eE][+-]?0+)?")
FIGURE = r"-?\d+(?:[.,]\d+)?"
STARS = "1-2=negative,4-5=positive"


def _tidy(label: str) -> str:
    label = " ".join(unicodedata.normalize("NFC", label).split())
    return whole[1] if (whole := WHOLE_NUMBER.fullmatch(label)) else label


def label_key(label: str) -> str:
    """The same for labels that differ only in how they were typed: `Good` and ` good.`, or `1` and `1.0`."""
    return _tidy(unicodedata.normalize("NFKC", label)).casefold().removesuffix(".")


def _number(figure: str) -> float:
    return float(figure.replace(",", "."))


class LabelMap:
    """Rules such as `1-2=negative,4,5=positive,3=`. A malformed one is a ValueError."""

    def __init__(self, rules: str) -> None:
        self._five_stars = rules == "stars"
        self._names: dict[str, str] = {}
        self._ranges: list[tuple[float, float, str]] = []
        waiting: list[str] = []
        for rule in re.split("[,;]", STARS if self._five_stars else rules):
            label, equals, name = map(str.strip, rule.partition("="))
            waiting.append(label)
            while equals and waiting:
                self._add(waiting.pop(), name)
        self.classes = {*self._names.values(), *(name for *_, name in self._ranges)} - {""}
        if any(waiting) or not self.classes:
            raise ValueError(f"expected rules such as {STARS}, or 'stars'")

    def _add(self, label: str, name: str) -> None:
        if "=" in name or len(name) > MAX_NAME_CHARACTERS:
            raise ValueError(
                f"expected a comma between rules, and names of up to {MAX_NAME_CHARACTERS} letters"
            )
        if self.get(label) not in (None, name):
            raise ValueError(f"{label} is given two classes")
        if span := re.fullmatch(rf"({FIGURE})(?:\s*-\s*({FIGURE}))?", label):
            self._ranges.append((_number(span[1]), _number(span[2] or span[1]), name))
        else:
            self._names[label_key(label)] = name

    def get(self, label: str) -> str | None:
        """The class, an empty string if a rule says that there is none, or None if no rule fits."""
        key = label_key(label)
        if key in self._names:
            return self._names[key]
        # Shops write ratings as '4 stars', '4/5' or '4.0 out of 5'.
        figure = re.match(rf"{FIGURE}(?=$|[ /★])", key)
        value = _number(figure[0]) if figure else key.count("★") or None
        if value is None:
            return None
        if self._five_stars and not 0 <= value <= 5:
            raise AltextError(
                f"--label-map stars is for 1 to 5 stars, and one label is {label!r}. "
                "Write the rules out, as in 1-4=negative,7-10=positive."
            )
        return next((name for low, high, name in self._ranges if low <= value <= high), None)


class Classes(dict[str, str | None]):
    """The class for each label cell, or None. One class has one spelling."""

    def __init__(self, label_map: str | None, known: Collection[str] = (), *, verbatim: bool = False) -> None:
        """With `verbatim`, the cells are classes already, so that even `n/a` is one."""
        self._verbatim = verbatim and not label_map
        self._exact = set(known)
        self._map = LabelMap(label_map) if label_map else None
        self._known = {label_key(name): name for name in known}
        self._spellings = dict(self._known)
        self.unmapped: set[str] = set()

    def __missing__(self, cell: str) -> str | None:
        label, key = _tidy(cell), label_key(cell)
        if cell.strip() and (self._verbatim or (cell in self._exact and not self._map)):
            self[cell] = cell if cell in self._exact else self._known.get(key, cell.strip())
            self._spellings.setdefault(key, label)
            return self[cell]
        if key in MISSING and key not in self._known:
            label = ""
        elif self._map:
            mapped = self._map.get(cell)
            if mapped is None:
                mapped = next((name for name in self._map.classes if label_key(name) == key), None)
            if mapped is None:
                self.unmapped.add(label)
            label = mapped or ""
        self[cell] = self._spellings.setdefault(label_key(label), label) if label else None
        return self[cell]

    @property
    def count(self) -> int:
        return len(self._spellings)

    def settle(self, cells: Counter[str]) -> None:
        """Spell each class as most of the file does, and not as its first row happens to."""
        spellings: Counter[str] = Counter()
        for cell, count in cells.items():
            spellings[_tidy(cell)] += count
        order = sorted(spellings, key=lambda name: (-spellings[name], len(name), not name.islower(), name))
        self.clear()
        self._spellings = dict(self._known)
        for label in order:
            self.__missing__(label)


def check_classes(source: str, labels: Iterable[str], allowed: Collection[str], origin: str) -> None:
    """If there is a list of classes, it must hold every label. `origin` says where it comes from."""
    if allowed and (unknown := set(labels).difference(allowed)):
        raise AltextError(
            f"{source} has labels that {origin} lacks, such as {min(unknown)!r}. "
            "List them all with --classes."
        )
