"""A project's classes and guidelines, and the changes that people can make to them."""

from collections.abc import Collection, Iterable, Mapping
from typing import Self

from pydantic import BaseModel

from altext.settings import MAX_CLASSES


class BadChange(ValueError):
    """The message says why the classes cannot be changed in this way."""


def current_name(name: str, renamed: Mapping[str, str], classes: Collection[str]) -> str:
    """A name that is one of the `classes` is final, so a class may be given its old name back."""
    passed = set()
    while name in renamed and name not in classes and name not in passed:
        passed.add(name)
        name = renamed[name]
    return name


class Scheme(BaseModel):
    """Labels on the log are never rewritten: one that names a former class counts as its successor."""

    classes: tuple[str, ...] = ()
    """If there are any, other labels are refused."""
    offered: tuple[str, ...] = ()
    """Without `classes`: those that were added on the page, and may have no label yet."""
    renamed: dict[str, str] = {}
    given: tuple[str, ...] = ()
    """The last --classes. Giving the same again does not undo the changes made since."""
    guidelines: str = ""
    given_guidelines: str = ""
    """The last --guidelines, for the same reason."""

    def current(self, name: str) -> str:
        return current_name(name, self.renamed, self.classes)

    def with_current_names(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.current, names)))

    def all_classes(self, in_use: Iterable[str]) -> tuple[str, ...]:
        return self.classes or self.with_current_names([*self.offered, *in_use])

    def adding(self, name: str, in_use: Collection[str]) -> Self:
        known = self.all_classes(in_use)
        self._refuse_taken(name, known)
        if name in self.renamed:
            raise BadChange(
                f"“{name}” is a former name of “{self.current(name)}”. Restore it, or choose another name."
            )
        return self._with((*known, name), self.renamed)

    def renaming(self, old: str, new: str, in_use: Collection[str]) -> Self:
        known = self._known(in_use, old)
        self._refuse_taken(new, [name for name in known if name != old])
        if self.current(new) not in (new, old):
            raise BadChange(f"“{new}” is a former name of “{self.current(new)}”. Choose another name.")
        renamed = {former: name for former, name in (self.renamed | {old: new}).items() if former != new}
        return self._with([new if name == old else name for name in known], renamed)

    def merging(self, old: str, into: str, in_use: Collection[str]) -> Self:
        known = self._known(in_use, old, into)
        if old == into or len(known) <= 2:
            raise BadChange("A merge takes two different classes, and must leave at least two.")
        return self._with([name for name in known if name != old], self.renamed | {old: into})

    def restoring(self, former: str, in_use: Collection[str]) -> Self:
        """Undo a merge: the labels that were given under a former name are a class again."""
        if former not in self.renamed:
            raise BadChange(f"“{former}” is not a former name of any class.")
        renamed = {name: new for name, new in self.renamed.items() if name != former}
        return self._with((*self.all_classes(in_use), former), renamed)

    def _known(self, in_use: Collection[str], *needed: str) -> tuple[str, ...]:
        known = self.all_classes(in_use)
        for name in needed:
            if name not in known:
                raise BadChange(f"There is no class “{name}”.")
        return known

    def _refuse_taken(self, name: str, known: Iterable[str]) -> None:
        for other in known:
            if other.casefold() == name.casefold():
                raise BadChange(f"There is a class “{other}” already.")

    def _with(self, names: Collection[str], renamed: dict[str, str]) -> Self:
        if len(names) > MAX_CLASSES:
            raise BadChange(f"A project has at most {MAX_CLASSES} classes.")
        listed = "classes" if self.classes else "offered"
        return self.model_copy(update={listed: tuple(names), "renamed": renamed})
