"""Who holds which card. A lease that is not renewed runs out, and its card is free again."""

from collections.abc import Collection
from typing import NamedTuple


class Lease(NamedTuple):
    annotator: str
    until: float


class Leases:
    """A holder is one tab or one script: a person may have several."""

    def __init__(self) -> None:
        self._by_card: dict[str, dict[str, Lease]] = {}

    def __contains__(self, key: object) -> bool:
        return key in self._by_card

    def __len__(self) -> int:
        return len(self._by_card)

    @property
    def people(self) -> int:
        return len({lease.annotator for leases in self._by_card.values() for lease in leases.values()})

    def expire(self, now: float) -> None:
        for key, leases in list(self._by_card.items()):
            self._end(key, [holder for holder, lease in leases.items() if lease.until <= now])

    def take(self, key: str, holder: str, lease: Lease, places: int) -> bool:
        """Grant or renew, unless others fill the card's `places`, or one of them is this annotator."""
        others = [each.annotator for name, each in self._by_card.get(key, {}).items() if name != holder]
        if len(others) >= places or lease.annotator in others:
            return False
        self._by_card.setdefault(key, {})[holder] = lease
        return True

    def release_all(self, holder: str, but: Collection[str]) -> None:
        for key in [key for key in self._by_card if key not in but]:
            self._end(key, [holder])

    def release(self, key: str, annotator: str) -> None:
        leases = self._by_card.get(key, {})
        self._end(key, [holder for holder, lease in leases.items() if lease.annotator == annotator])

    def _end(self, key: str, holders: list[str]) -> None:
        leases = self._by_card.get(key, {})
        for holder in holders:
            leases.pop(holder, None)
        if not leases:
            self._by_card.pop(key, None)
