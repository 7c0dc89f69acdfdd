"""The learner: reviews and labels go in, predictions and queries come out. It does no I/O."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from altext.arrays import Floats, Mask, margins
from altext.errors import AltextError
from altext.settings import MAX_CLASSES, LearnerSettings
from altext.stream.asking import Ask, Asker
from altext.stream.calibration import Calibration
from altext.stream.classifier import Names, Reading
from altext.stream.corpus import HORIZON
from altext.stream.ledger import Ledger
from altext.stream.pacing import LARGEST_BATCH
from altext.stream.ranks import RollingRanks
from altext.stream.trainer import MOST_READINGS, Trainer
from altext.stream.window import Example
from altext.text.close import CloseReader, VectorCache
from altext.text.identity import text_id
from altext.text.model import TextModel
from altext.text.skim import Skimmed, SkimReader

__all__ = ["HORIZON", "Ask", "Decisions", "Learner"]

# A young skim model cannot tell what it does not know, so the first `share` times this many are all read.
EARLY_READS = 800
READS_WHILE_IDLE = 4
MOST_PENDING = 10_000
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


@dataclass(frozen=True)
class _Pending:
    """What was known of a review when it was asked about."""

    probabilities: Floats
    vector: Floats | None


class Learner:
    def __init__(
        self, model: TextModel, settings: LearnerSettings, vectors: VectorCache | None = None
    ) -> None:
        self.settings = settings
        self.close_share = settings.close_read
        """The share of reviews to read closely. It may be changed between batches."""
        self.reviews_seen = 0
        self._skim_reader = SkimReader(model)
        self._close_reader = CloseReader(model, vectors)
        self._classes = {name: number for number, name in enumerate(dict.fromkeys(settings.classes))}
        for_asking, for_training, self._rng = np.random.default_rng(settings.seed).spawn(3)
        self._asker = Asker(settings, for_asking)
        self._trainer = Trainer(settings, self._skim_reader.features, self._read_names(), for_training)
        self._calibration = Calibration()
        self._doubts = RollingRanks()
        self._pending: OrderedDict[str, _Pending] = OrderedDict()
        self._unread: deque[Example] = deque(maxlen=settings.window)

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

    def decide(self, texts: Sequence[str], ledgers: Sequence[Ledger]) -> Decisions:
        """Predict each text, and ask about those worth a label. `ledgers` names the payer for each."""
        if not texts:
            return Decisions(self.classes, np.zeros((0, len(self._classes))), [], [], np.zeros(0, bool))
        trainer, batch = self._trainer, self._skim_reader.read(texts)
        fresh, blank = trainer.corpus.observe(batch), batch.lengths == 0
        self._read_unread(int(self.close_share * len(texts) / 2 + self._rng.random()))
        trainer.refit(len(self._classes))
        classifier = trainer.classifier

        probabilities = np.tile(self._class_shares(), (len(texts), 1))
        if classifier:
            own_scores, scores = classifier.skim(batch)
            probabilities[~blank] = classifier.parzen.probabilities(scores[~blank])
        read = self._choose_close_reads(probabilities, fresh) & ~blank
        rows = np.flatnonzero(read)
        vectors = self._close_reader.read([batch.tokens[row] for row in rows])
        weights = np.ones(len(texts))
        if classifier and len(rows):
            probabilities[rows] = classifier.look_closer(scores[rows], vectors)
            if classifier.close:
                weights[rows] = classifier.close.novelty(vectors) ** NOVELTY_POWER

        asks = self._asker.choose(texts, ledgers, probabilities, weights, fresh, blank)
        vector_of = dict(zip(rows.tolist(), vectors, strict=True))
        for ask in asks:
            self._pending[ask.text_id] = _Pending(probabilities[ask.row].copy(), vector_of.get(ask.row))
            # A review that will get a label must not also count as a guess, or it would vouch for itself.
            fresh[ask.row] = False
        while len(self._pending) > MOST_PENDING:
            self._pending.popitem(last=False)
        trainer.add_readings(
            [Reading(batch.reviews[row].detached(), vector_of[row]) for row in rows if fresh[row]]
        )
        if classifier:
            trainer.add_guesses(batch, own_scores, fresh)
            probabilities[~blank] = self._calibration.apply(probabilities[~blank])
        self.reviews_seen += len(texts)
        return Decisions(self.classes, probabilities, self._best(probabilities), asks, read)

    def refusal(self, label: str) -> str | None:
        """Why this label cannot be learned, if it cannot."""
        if label in self._classes:
            return None
        if self.settings.classes:
            return f"the label {label!r} is not one of the classes: {', '.join(self._classes)}"
        if len(self._classes) >= MAX_CLASSES:
            return f"the label {label!r} would be one class too many; the limit is {MAX_CLASSES}"
        return None

    def teach(self, answers: Iterable[tuple[str, str | None]]) -> None:
        """Learn (text, label) pairs. The latest for a text stands, and None withdraws its label."""
        answers = list(answers)
        for start in range(0, len(answers), LARGEST_BATCH):
            part = answers[start : start + LARGEST_BATCH]
            reviews = self._skim_reader.read([text for text, _ in part]).reviews
            for (text, label), review in zip(part, reviews, strict=True):
                digest = text_id(text)
                if label is None:
                    self._trainer.withdraw_label(digest)
                    continue
                if reason := self.refusal(label):
                    raise AltextError(f"Cannot learn a label: {reason}.")
                example = Example(
                    review.detached(), self._classes.setdefault(label, len(self._classes)), None
                )
                if pending := self._pending.pop(digest, None):
                    example.vector = pending.vector
                    if len(pending.probabilities) > 1:
                        self._calibration.observe(pending.probabilities, example.label)
                if example.vector is None and self.close_share > 0:
                    example.vector = self._close_reader.cached(review.tokens)
                if example.vector is None:
                    self._unread.append(example)
                self._asker.mark_asked([digest])
                self._trainer.add_label(digest, example)

    def mark_asked(self, text_ids: Iterable[str]) -> None:
        """Never ask about these texts: someone has already."""
        self._asker.mark_asked(text_ids)

    def recall(self, texts: Sequence[str]) -> None:
        """Rebuild what unlabelled reviews teach from the latest ones, once the labels have been taught."""
        trainer, seen = self._trainer, []
        labelled = trainer.window.review_keys()
        for start in range(0, len(texts), LARGEST_BATCH):
            batch = self._skim_reader.read(texts[start : start + LARGEST_BATCH])
            unlabelled = np.array([review.key not in labelled for review in batch.reviews])
            seen.append((batch, trainer.corpus.observe(batch) & unlabelled))
        if self.close_share > 0:
            reviews = [batch.reviews[row] for batch, rows in seen for row in np.flatnonzero(rows)]
            cached = (
                (review, self._close_reader.cached(review.tokens)) for review in reviews[-4 * MOST_READINGS :]
            )
            trainer.add_readings(
                [Reading(review.detached(), vector) for review, vector in cached if vector is not None]
            )
        trainer.refit(len(self._classes), eager=True)
        if trainer.classifier:
            for batch, rows in seen:
                trainer.add_guesses(batch, trainer.classifier.skim(batch)[0], rows)
            trainer.outdate()
        self.reviews_seen += len(texts)

    def catch_up(self) -> bool:
        """Do one small piece of deferred work, and say whether there was any."""
        return self._read_unread(READS_WHILE_IDLE) or self._trainer.refit(len(self._classes), eager=True)

    def _read_unread(self, most: int) -> bool:
        """Read labelled reviews that the transformer has not seen, newest first."""
        if self.close_share == 0:
            return False
        examples = [self._unread.pop() for _ in range(min(most, len(self._unread)))]
        vectors = self._close_reader.read([example.review.tokens for example in examples])
        for example, vector in zip(examples, vectors, strict=True):
            self._trainer.add_vector(example, vector)
        return bool(examples)

    def _choose_close_reads(self, probabilities: Floats, fresh: Mask) -> Mask:
        """The reviews that the skim reader doubts most."""
        share, size = self.close_share, len(probabilities)
        if share in (0, 1):
            return np.full(size, bool(share))
        doubts = -margins(probabilities) if self._trainer.classifier else self._rng.random(size) - 1
        doubtful = self._doubts.among_latest(doubts) < share
        self._doubts.remember(doubts[fresh])
        return doubtful | (self.reviews_seen + np.arange(size) < share * EARLY_READS)

    def _class_shares(self) -> Floats:
        """The prediction where the text says nothing. It leaves room for a class not yet seen."""
        counts = np.array(
            [self._trainer.window.counts[number] + 1 for number in self._classes.values()], np.float32
        )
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
        names: Skimmed = self._skim_reader.read(
            [described.get(name, name.replace("_", " ")) for name in self._classes]
        )
        return Names(names.meanings, self._close_reader.read(names.tokens))
