"""Streams that are not shuffled, balanced and answered at once, and what to measure on each."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from altext.arrays import Mask
from benchmarks.trial import Trial

Pairs = list[tuple[str, str]]
Draw = Callable[[str, int | None], Pairs]
"""The first so many (text, label) pairs of a named source, in the order of one seed."""

BUDGET = 0.05
HALF = 6000
DELAY = 500
SPAN = 500
FLOOD = "Great value, would buy again."
ODD_TEXTS = ["", "   ", "👍👍", "😡", "很好看", "ไม่ดีเลย", "<br />", "1"]


def accuracy(right: Mask, trial: Trial) -> float:
    return float(right.mean())


def after_first_500(right: Mask, trial: Trial) -> float:
    """Until the first answer arrives, no class is known and nothing can be predicted."""
    return float(right[DELAY:].mean())


def last_fifth(right: Mask, trial: Trial) -> float:
    return float(right[-len(right) // 5 :].mean())


def recovery(right: Mask, trial: Trial) -> float:
    """Reviews after the middle until a whole span is within five points of the 2,000 before the middle."""
    middle = len(right) // 2
    spans = np.convolve(right[middle:], np.ones(SPAN) / SPAN, "valid")
    back = np.flatnonzero(spans >= right[middle - 2000 : middle].mean() - 0.05)
    return float(back[0] + SPAN) if len(back) else np.inf


def after_change(right: Mask, trial: Trial) -> float:
    return float(right[HALF + 1000 : HALF + 3000].mean())


def new_class_recall(right: Mask, trial: Trial) -> float:
    start = max(map(trial.labels.index, trial.classes))
    span = slice(start + 2000 - SPAN, start + 2000)
    return float(right[span][np.array(trial.labels[span]) == trial.labels[start]].mean())


def rare_recall(right: Mask, trial: Trial) -> float:
    rare = Counter(trial.labels).most_common()[-1][0]
    return float(right[-1500:][np.array(trial.labels[-1500:]) == rare].mean())


def on_real_reviews(right: Mask, trial: Trial) -> float:
    return float(right[[text not in (FLOOD, *ODD_TEXTS) for text in trial.texts]].mean())


@dataclass(frozen=True)
class Scenario:
    name: str
    build: Callable[[Draw, int], Trial]
    measures: Sequence[Callable[[Mask, Trial], float]] = (accuracy,)
    textbook: bool = False
    """Whether the textbook loop runs on it too. That takes a minute or two."""


def trial_of(pairs: Pairs, seed: int, budget: float = BUDGET) -> Trial:
    return Trial([text for text, _ in pairs], [label for _, label in pairs], budget, seed)


def steady(source: str, reviews: int | None, budget: float = BUDGET) -> Callable[[Draw, int], Trial]:
    return lambda draw, seed: trial_of(draw(source, reviews), seed, budget)


def delayed(build: Callable[[Draw, int], Trial]) -> Callable[[Draw, int], Trial]:
    return lambda draw, seed: replace(build(draw, seed), delay=DELAY)


def swapped(draw: Draw, seed: int) -> Trial:
    pairs = draw("imdb", 2 * HALF)
    first, second = sorted({label for _, label in pairs})
    other = {first: second, second: first}
    return trial_of(pairs[:HALF] + [(text, other[label]) for text, label in pairs[HALF:]], seed)


def imdb_then(source: str) -> Callable[[Draw, int], Trial]:
    return lambda draw, seed: trial_of(draw("imdb", HALF) + draw(source, 3000), seed)


def new_class(draw: Draw, seed: int) -> Trial:
    """Each seed in turn holds another class back for the first 5,000 rows."""
    pairs = draw("ag_news", None)
    classes = sorted({label for _, label in pairs})
    late = classes[seed % len(classes)]
    return trial_of([pair for pair in pairs[:5000] if pair[1] != late] + pairs[5000:], seed)


def sorted_by_label(draw: Draw, seed: int) -> Trial:
    return trial_of(sorted(draw("imdb", HALF), key=lambda pair: pair[1], reverse=bool(seed % 2)), seed)


def one_class_first(draw: Draw, seed: int) -> Trial:
    pairs = draw("imdb", HALF + 3000)
    return trial_of([pair for pair in pairs[:HALF] if pair[1] == pairs[0][1]] + pairs[HALF:], seed)


def thinned(source: str, reviews: int | None) -> Callable[[Draw, int], Trial]:
    def build(draw: Draw, seed: int) -> Trial:
        pairs = draw(source, reviews)
        common = Counter(label for _, label in pairs).most_common(1)[0][0]
        kept = [pair for pair in pairs if pair[1] == common]
        kept += [pair for pair in pairs if pair[1] != common][: len(kept) // 49]
        random.Random(seed).shuffle(kept)
        return trial_of(kept, seed)

    return build


def wrongly_labelled(draw: Draw, seed: int) -> Trial:
    trial, chance = trial_of(draw("imdb", HALF), seed), random.Random(seed)
    others = {label: [other for other in trial.classes if other != label] for label in trial.classes}
    wrong = [chance.choice(others[label]) if chance.random() < 0.2 else None for label in trial.labels]
    return replace(trial, wrong_answers=wrong)


def flooded(draw: Draw, seed: int) -> Trial:
    pairs = draw("imdb", HALF)
    flood = [(FLOOD, pairs[0][1])] * 1500
    return trial_of(pairs[:1000] + flood + pairs[1000:3000] + flood + pairs[3000:], seed)


def with_odd_texts(draw: Draw, seed: int) -> Trial:
    pairs, chance = draw("imdb", HALF), random.Random(seed)
    pairs += [(chance.choice(ODD_TEXTS), label) for _, label in pairs[:1500]]
    chance.shuffle(pairs)
    return trial_of(pairs, seed)


ALONG_THE_STREAM = (accuracy, after_first_500, last_fifth)
SCENARIOS = [
    Scenario("imdb 25k, budget 0.02", steady("imdb", None, 0.02), ALONG_THE_STREAM),
    Scenario("25k, answers 500 late", delayed(steady("imdb", None, 0.02)), ALONG_THE_STREAM),
    Scenario("labels swap meaning", swapped, (accuracy, recovery), textbook=True),
    Scenario("swap, answers 500 late", delayed(swapped), (accuracy, recovery)),
    Scenario("imdb, then apps", imdb_then("apps"), (accuracy, after_change), textbook=True),
    Scenario("imdb, then german", imdb_then("german"), (accuracy, after_change)),
    Scenario("a new class in ag_news", new_class, (accuracy, new_class_recall), textbook=True),
    Scenario("imdb 6k", steady("imdb", HALF)),
    Scenario("sorted by label", sorted_by_label, textbook=True),
    Scenario("one class for 3,000 reviews", one_class_first),
    Scenario("20% wrong labels", wrongly_labelled, textbook=True),
    Scenario("floods of one text", flooded, (on_real_reviews,)),
    Scenario("blank, emoji and foreign texts", with_odd_texts, (on_real_reviews,)),
    Scenario("2% class in imdb", thinned("imdb", 2 * HALF), (accuracy, rare_recall)),
    Scenario("2% spam in sms", thinned("sms", None), (accuracy, rare_recall), textbook=True),
    Scenario("77 classes", steady("banking77", None)),
]
