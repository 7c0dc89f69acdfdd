"""Keeps what the classifier is made from, and refits it when enough of that is new."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from altext.arrays import Floats, Mask
from altext.settings import LearnerSettings
from altext.stream.archive import Archive
from altext.stream.bayes import SelfTaughtBayes
from altext.stream.classifier import Classifier
from altext.stream.corpus import HORIZON, Corpus
from altext.stream.fitting import TYPICAL_REVIEWS, Evidence, Names, Reading, fit_classifier
from altext.stream.novelty import Novelty
from altext.stream.retrial import Retrial
from altext.stream.subject import Lean
from altext.stream.trust import Trust
from altext.stream.window import Example, Window, skimmed
from altext.text.skim import Skimmed

# A refit is cubic in the window, so it waits until this share of what it rests on is new.
LABEL_GROWTH = 0.04
READING_GROWTH = 0.15
REVIEW_GROWTH = 0.5
# Many long texts make a refit dearer still, and it then waits for more labels.
LABEL_GROWTH_PER_GRAM = 6e-7
MOST_READINGS = 1500


class Trainer:
    def __init__(
        self,
        settings: LearnerSettings,
        features: int,
        names: Names | None,
        trust: Trust,
        rng: np.random.Generator,
    ) -> None:
        self.corpus = Corpus(features, rng)
        self.window = Window(settings.window)
        self.classifier: Classifier | None = None
        self.novelty: Novelty | None = None
        self.era = 0
        """How many drifts it has acted on."""
        self._features = features
        self._retrial: Retrial | None = None
        self._names_now: dict[int, int] | None = None
        self._trust = trust
        self._names = names
        self._bayes = SelfTaughtBayes()
        self._fitted: list[tuple[Example, bool]] = []
        self._lean: Lean | None = None
        self._archive = Archive(self.corpus)
        self._readings: deque[Reading] = deque(maxlen=MOST_READINGS)
        self._new_labels = self._new_readings = self._reviews_at_fit = 0
        self._outdated = self._guess_again = False

    def add_label(self, text_id: str, example: Example, *, witness: bool) -> None:
        """A `witness` had no part in the last alarm, and so can speak fairly for the labels before it."""
        self.withdraw_label(text_id)
        self._outdated |= not self.window.counts[example.label]
        self.window.put(text_id, example)
        self._new_labels += 1
        if witness and self._retrial:
            names = self._retrial.hear(example)
            if names is not None:
                self._restore(self._retrial.examples, dict(enumerate(names.tolist())))
            if names is not None or self._retrial.is_lost:
                self._retrial = None

    def withdraw_label(self, text_id: str) -> None:
        if self._retrial:
            self._retrial.examples.pop(text_id, None)
        # Whoever corrects a label expects it to count at once.
        if example := self.window.remove(text_id):
            self._outdated = True
            if example.archived:
                self._archive.reset()

    def set_aside(self, text_id: str, example: Example) -> None:
        """A late answer to a query from before the drift shares the fate of the other old labels."""
        if self._retrial:
            self._retrial.examples[text_id] = example
        elif self._names_now is not None:
            example.label = self._names_now.get(example.label, example.label)
            self.add_label(text_id, example, witness=False)

    def enter_era(self, era: int, is_stale: Callable[[str], bool]) -> None:
        stale = self.window.take(is_stale)
        self.era, self._names_now = era, None
        self._retrial = Retrial(stale, self._features) if stale else None
        self._forget_guesses()

    def _restore(self, examples: dict[str, Example], names: dict[int, int]) -> None:
        for example in examples.values():
            example.label = names.get(example.label, example.label)
        for text_id, example in (examples | self.window.take(lambda _: True)).items():
            self.window.put(text_id, example)
        self._names_now, self._guess_again = names, True
        self._forget_guesses()

    def _forget_guesses(self) -> None:
        """Naive Bayes and the archive hold the old model's opinions, and would outvote the new labels."""
        self._bayes, self._outdated = SelfTaughtBayes(), True
        self._archive.reset()

    def observe(self, batch: Skimmed) -> tuple[Mask, bool]:
        """Which reviews are neither blank nor repeats, and whether the batch brings a new subject."""
        fresh, new_subject = self.corpus.observe(batch)
        if new_subject:
            # It would take the new subject's words for signs of whichever class they were first put in.
            self._bayes, self._outdated, self._lean = SelfTaughtBayes(), True, Lean()
        return fresh, new_subject

    def count_readings(self, count: int) -> None:
        self._new_readings += count

    def add_readings(self, readings: Sequence[Reading]) -> None:
        self._readings.extend(readings)
        self.count_readings(len(readings))

    def add_guesses(self, batch: Skimmed, scores: Floats, rows: Mask) -> None:
        if self._lean:
            scores, rows = self._lean.correct(scores, rows)
        self._bayes.learn(batch, scores, rows)

    def relearn_guesses(self, classes: int, seen: Sequence[tuple[Skimmed, Mask]]) -> None:
        """Fit on what is known now, and guess the marked reviews of earlier batches with that."""
        self._outdated, self._guess_again = True, False
        if self.refit(classes) and self.classifier:
            for batch, rows in seen:
                self.add_guesses(batch, self.classifier.skim(batch, rows)[0], rows)
            self._outdated = True

    def refit(self, classes: int, *, eager: bool = False) -> bool:
        """Refit if it is due; or, if `eager`, for any new label. Says whether it did."""
        if self._guess_again:
            labelled = list(self.window.review_keys())
            self.relearn_guesses(
                classes, [(each, ~np.isin(each.keys, labelled)) for each in self.corpus.recent]
            )
        named = self._names is not None and self.corpus.distinct > 0
        if not named and len(self.window.counts) < 2:
            self.classifier = None
            return False
        if not (self._due() or (eager and self._new_labels)):
            return False
        older, window = self.window.split()
        if window and self.corpus.distinct < TYPICAL_REVIEWS:
            # Scores are centred on the stream. Until there is one, seed labels stand in, in a mixed order.
            self.corpus.observe(skimmed(sorted(window, key=lambda example: int(example.review.keys[0]))))
        if self.classifier is None or self.classifier.classes != classes:
            self._archive.reset()
        self.corpus.refresh_topics()
        self._archive.advance(older, classes, self._new_labels)
        evidence = Evidence(classes, window, older, list(self._readings), self._names, self._trust.close_say)
        self.classifier, self.novelty = fit_classifier(evidence, self.corpus, self._archive, self._bayes)
        self._fitted = [(example, example.vector is not None) for example in window]
        self._new_labels = self._new_readings = 0
        self._reviews_at_fit, self._outdated = self.corpus.distinct, False
        return True

    def left_out(self) -> dict[str, Floats]:
        """By text id, what the last fit makes of each label in its window when that label is left out."""
        if self.classifier is None:
            return {}
        parzen, close, ids = self.classifier.parzen, self.classifier.close, self.window.text_ids()
        odds = parzen.probabilities(parzen.points)
        if close:
            odds[[read for _, read in self._fitted]] = close.parzen.probabilities(close.parzen.points)
        return {ids[each]: row for (each, _), row in zip(self._fitted, odds, strict=True) if each in ids}

    def _due(self) -> bool:
        new_reviews = self.corpus.distinct - self._reviews_at_fit
        growth = LABEL_GROWTH + LABEL_GROWTH_PER_GRAM * len(self.window) * self.corpus.mean_grams
        return (
            self.classifier is None
            or self._outdated
            or self._new_labels > min(growth * len(self.window), self.window.size / 3)
            or self._new_readings > READING_GROWTH * max(len(self._readings), len(self.window) / 2)
            or new_reviews > REVIEW_GROWTH * min(self._reviews_at_fit, HORIZON)
        )
