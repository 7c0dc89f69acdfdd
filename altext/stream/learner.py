"""The learner: reviews and labels go in, predictions and queries come out. It does no I/O."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, Mask
from altext.errors import AltextError
from altext.settings import MAX_CLASSES, LearnerSettings
from altext.speed import on_one_thread
from altext.stream.asking import Ask, Asker
from altext.stream.classifier import Names, Reading
from altext.stream.close_reading import CloseReading
from altext.stream.corpus import HORIZON
from altext.stream.feedback import Feedback, Guess
from altext.stream.ledger import Ledger
from altext.stream.pacing import LARGEST_BATCH
from altext.stream.trainer import MOST_READINGS, Trainer
from altext.stream.window import Example
from altext.text.close import CloseReader, VectorCache
from altext.text.identity import text_id
from altext.text.model import TextModel
from altext.text.skim import SkimReader

__all__ = ["HORIZON", "Ask", "Decisions", "Learner"]

READS_WHILE_IDLE = 4
# How much novelty counts beside doubt, in choosing what to ask.
NOVELTY_POWER = 0.5


@dataclass(frozen=True)
class Decisions:
    """What the learner made of a batch of reviews."""

    classes: tuple[str, ...]
    probabilities: Floats
    """(reviews, classes)"""
    labels: list[str | None]
    asks: list[Ask]
    read_closely: Mask


class Learner:
    def __init__(
        self, model: TextModel, settings: LearnerSettings, vectors: VectorCache | None = None
    ) -> None:
        self.settings = settings
        self.close_share = settings.close_read
        """The share of reviews to read closely. It may be changed between batches."""
        self.reviews_seen = 0
        self._classes = {name: number for number, name in enumerate(dict.fromkeys(settings.classes))}
        self._skim_reader, self._close_reader = SkimReader(model), CloseReader(model, vectors)
        for_asking, for_reading, for_training = np.random.default_rng(settings.seed).spawn(3)
        self._feedback = Feedback()
        trust = self._feedback.trust
        self._asker = Asker(settings, for_asking)
        self._reading = CloseReading(self._close_reader, trust, settings.window, for_reading)
        self._trainer = Trainer(settings, self._skim_reader.features, self._read_names(), trust, for_training)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self._classes)

    @property
    def window_size(self) -> int:
        return min(len(self._trainer.window), self.settings.window)

    @property
    def close_seconds(self) -> float:
        """Time spent in the transformer so far."""
        return self._close_reader.seconds

    @on_one_thread
    def decide(self, texts: Sequence[str], ledgers: Sequence[Ledger]) -> Decisions:
        """Predict each text, and ask about those worth a label. `ledgers` names the payer for each."""
        if not texts:
            return Decisions(self.classes, np.zeros((0, len(self._classes))), [], [], np.zeros(0, bool))
        trainer, (batch, tokens) = self._trainer, self._skim_reader.read(texts)
        fresh, blank = trainer.corpus.observe(batch), batch.lengths == 0
        trainer.count_readings(self._reading.read_labelled(self.close_share * len(texts) / 2))
        trainer.refit(len(self._classes))
        classifier = trainer.classifier

        skim_alone = np.tile(self._class_shares(), (len(texts), 1))
        if classifier:
            own_scores, scores = classifier.skim(batch, fresh)
            skim_alone[~blank] = classifier.parzen.probabilities(scores[~blank])
        opinion = skim_alone if classifier else None
        read = self._reading.choose(self.close_share, self.reviews_seen, opinion, fresh) & ~blank
        rows = np.flatnonzero(read).tolist()
        vectors = self._reading.read([tokens[row] for row in rows])
        vector_of = dict(zip(rows, vectors, strict=True))
        probabilities, weights = skim_alone.copy(), np.ones(len(texts))
        close = classifier.close if classifier and rows else None
        if close:
            probabilities[rows] = close.with_skim(scores[rows], vectors)
            weights[rows] = close.projection.novelty(vectors) ** NOVELTY_POWER

        asks = self._asker.choose(texts, ledgers, probabilities, weights, fresh, blank)
        for row, digest, _ in asks:
            vector, views = vector_of.get(row), None
            if close and vector is not None:
                views = skim_alone[row].copy(), close.alone(vector[None])[0]
            self._feedback.expect(digest, Guess(probabilities[row].copy(), vector, views))
            # A review that will get a label must not also count as a guess, or it would vouch for itself.
            fresh[row] = False
        unasked = [row for row in rows if fresh[row]]
        trainer.add_readings(list(map(Reading, batch.singles(unasked), map(vector_of.__getitem__, unasked))))
        if classifier:
            trainer.add_guesses(batch, own_scores, fresh)
            probabilities[~blank] = self._feedback.calibration.apply(probabilities[~blank])
        self.reviews_seen += len(texts)
        return Decisions(self.classes, probabilities, self._best(probabilities), asks, read)

    def teach(self, answers: Iterable[tuple[str, str | None]]) -> None:
        """Learn (text, label) pairs. The latest for a text stands, and None withdraws its label."""
        answers = list(answers)
        self._admit_classes(label for _, label in answers if label is not None)
        for start in range(0, len(answers), LARGEST_BATCH):
            texts, labels = zip(*answers[start : start + LARGEST_BATCH], strict=True)
            batch, tokens = self._skim_reader.read(texts)
            reviews = batch.singles(range(batch.size))
            for digest, label, review, ids in zip(map(text_id, texts), labels, reviews, tokens, strict=True):
                if label is None:
                    self._trainer.withdraw_label(digest)
                    continue
                number = self._classes[label]
                example = Example(review, number, self._feedback.settle(digest, number))
                if example.vector is None and self.close_share > 0:
                    example.vector = self._reading.cached(ids)
                if example.vector is None:
                    self._reading.read_later(example, ids)
                self._asker.mark_asked([digest])
                self._trainer.add_label(digest, example)

    def mark_asked(self, text_ids: Iterable[str]) -> None:
        """Never ask about these texts: someone has already."""
        self._asker.mark_asked(text_ids)

    @on_one_thread
    def recall(self, texts: Sequence[str]) -> None:
        """Rebuild what unlabelled reviews teach from the latest ones, once the labels have been taught."""
        trainer, seen = self._trainer, []
        labelled = trainer.window.review_keys()
        for start in range(0, len(texts), LARGEST_BATCH):
            batch, tokens = self._skim_reader.read(texts[start : start + LARGEST_BATCH])
            unlabelled = trainer.corpus.observe(batch) & [key not in labelled for key in batch.keys.tolist()]
            seen.append((batch, unlabelled))
            if self.close_share > 0 and len(texts) - start <= 4 * MOST_READINGS:
                for row in np.flatnonzero(unlabelled).tolist():
                    if (vector := self._reading.cached(tokens[row])) is not None:
                        trainer.add_readings([Reading(batch.singles([row])[0], vector)])
        trainer.relearn_guesses(len(self._classes), seen)
        self.reviews_seen += len(texts)

    @on_one_thread
    def catch_up(self) -> bool:
        """Do one small piece of deferred work, and say whether there was any."""
        read = self._reading.read_labelled(READS_WHILE_IDLE if self.close_share > 0 else 0)
        self._trainer.count_readings(read)
        return read > 0 or self._trainer.refit(len(self._classes), eager=True)

    def _admit_classes(self, labels: Iterable[str]) -> None:
        new = [label for label in dict.fromkeys(labels) if label not in self._classes]
        if new and self.settings.classes:
            raise AltextError(f"The label {new[0]!r} is not one of the classes: {', '.join(self._classes)}.")
        if len(self._classes) + len(new) > MAX_CLASSES:
            raise AltextError(f"With the label {new[-1]!r} there would be more than {MAX_CLASSES} classes.")
        for label in new:
            self._classes[label] = len(self._classes)

    def _class_shares(self) -> Floats:
        """The prediction where the text says nothing. It leaves room for a class not yet seen."""
        labels = self._trainer.window.counts
        counts = np.array([labels[number] + 1 for number in self._classes.values()], np.float32)
        shares: Floats = counts / (counts.sum() + (len(counts) < 2))
        return shares

    def _best(self, probabilities: Floats) -> list[str | None]:
        if not self._classes:
            return [None] * len(probabilities)
        classes = self.classes
        return [classes[number] for number in probabilities.argmax(axis=1).tolist()]

    def _read_names(self) -> Names | None:
        if len(self._classes) < 2:
            return None
        described = self.settings.class_descriptions
        texts = [described.get(name, name.replace("_", " ")) for name in self._classes]
        names, tokens = self._skim_reader.read(texts)
        return Names(names.meanings, self._close_reader.read(tokens))
