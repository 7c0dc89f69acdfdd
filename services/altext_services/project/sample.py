"""Which of a log's reviews stand for the stream in a model."""

import zlib
from collections.abc import Mapping
from contextlib import closing, suppress
from operator import attrgetter
from typing import NamedTuple

from altext.messages import BadRecord, Review
from altext.model.parameters import DEFAULTS
from altext_services.bus.contract import Bus, Topic


class _Kept(NamedTuple):
    time: float
    offset: int
    partition: int
    digest: int
    text: str


class LogSample:
    """The latest reviews; or for a file, which may be sorted, an even draw from all of it.

    The choice depends on the log alone. What has been read is kept, so that each record is read once.
    """

    def __init__(self, *, is_file: bool) -> None:
        self._is_file = is_file
        self._kept: dict[int, list[_Kept]] = {}
        self._read_to: dict[int, int] = {}

    def texts(self, bus: Bus, ends: Mapping[int, int]) -> list[str]:
        """From the records before these offsets: oldest first, or for a file shuffled."""
        size, characters = DEFAULTS.sample.size, DEFAULTS.sample.characters // len(ends)
        first = {
            number: 0 if self._is_file else max(0, end - size // len(ends)) for number, end in ends.items()
        }
        # A power of two, so that a longer log's draw is part of a shorter one's.
        one_in = 1 << (max(sum(ends.values()) - 1, 0) // size).bit_length() if self._is_file else 1
        for number in ends:
            kept = self._kept.get(number, [])
            self._kept[number] = [
                each for each in kept if each.offset >= first[number] and not each.digest % one_in
            ]
        start = {number: max(first[number], self._read_to.get(number, 0)) for number in ends}
        with closing(bus.reader(Topic.REVIEWS, start)) as reader:
            for records in reader.reads_to(ends):
                for partition, offset, time, value, _ in records:
                    if offset < ends[partition] and not (digest := zlib.crc32(value or b"")) % one_in:
                        with suppress(BadRecord):
                            self._kept[partition].append(
                                _Kept(time, offset, partition, digest, Review.decode(value).text)
                            )
                    self._read_to[partition] = min(offset + 1, ends[partition])
                self._kept = {number: _within(kept, characters) for number, kept in self._kept.items()}
        chosen = sorted(each for kept in self._kept.values() for each in kept)
        return [each.text for each in (sorted(chosen, key=attrgetter("digest")) if self._is_file else chosen)]


def _within(kept: list[_Kept], characters: int) -> list[_Kept]:
    excess, dropped = sum(len(each.text) for each in kept) - characters, 0
    while excess > 0:
        excess, dropped = excess - len(kept[dropped].text), dropped + 1
    return kept[dropped:]
