"""The streams that every contender is run on."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from altext.sources import Row, read_source
from benchmarks.trial import Trial

FOLDER_BUDGET = 0.05
# With many classes, a twentieth of the stream is too few labels to meet each class a few times.
MANY_CLASSES = 20
MANY_CLASSES_BUDGET = 0.1


@dataclass(frozen=True)
class Stream:
    name: str
    source: str
    budget: float
    reviews: int | None = None
    pool: int | None = None
    """Each seed draws from this many of the source's rows, which bounds the transformers' work."""
    long: bool = False
    """Too long for the slowest contenders."""
    timed: bool = False

    def trial(self, seed: int) -> Trial:
        rows = list(labelled_rows(self.source)[: self.pool])
        random.Random(seed).shuffle(rows)
        rows = rows[: self.reviews]
        return Trial([row.text for row in rows], [str(row.label) for row in rows], self.budget, seed)


SPEED_STREAM = Stream("imdb-6k", "imdb", 0.02, pool=6000, timed=True)
BUILT_IN = [
    SPEED_STREAM,
    Stream("imdb-1k", "imdb", 0.1, reviews=1000, pool=6000),
    Stream("imdb-25k", "imdb", 0.02, long=True, timed=True),
    Stream("rotten-tomatoes", "rotten-tomatoes", 0.1),
]


@cache
def labelled_rows(source: str) -> list[Row]:
    return [row for row in read_source(source) if row.label is not None]


def streams_in(folder: Path) -> list[Stream]:
    streams = []
    for file in sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")]):
        many = len({row.label for row in labelled_rows(str(file))}) > MANY_CLASSES
        name = file.name.removesuffix(".gz").removesuffix(".csv")
        streams.append(Stream(name, str(file), MANY_CLASSES_BUDGET if many else FOLDER_BUDGET))
    if not streams:
        raise SystemExit(f"{folder} holds no .csv or .csv.gz file.")
    return streams
