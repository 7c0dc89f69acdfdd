"""The learner: reviews and labels go in, predictions and queries come out. It does no I/O."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from altext.arrays import Floats, Mask, margins
from altext.errors import AltextError
from altext.flat import flatten, unflatten
from altext.labels.state import ProjectState
from altext.messages import BadRecord, Query
from altext.settings import LearnerSettings
from altext.speed import on_one_thread
from altext.stream.asking import Asker, Choice
from altext.stream.backlog import reviews_at_full_pace
from altext.stream.close_reading import CloseReading
from altext.stream.corpus import HORIZON
from altext.stream.feedback import Feedback
from altext.stream.fitting import Names, Reading
from altext.stream.ledger import Ledger
from altext.stream.opinions import Opinions
from altext.stream.pacing import LARGEST_BATCH, batch_size
from altext.stream.predictor import Frozen, Predictor, by_class, likeliest
from altext.stream.stability import PROBES, Probe, Stability
from altext.stream.trainer import MOST_READINGS, Trainer
from altext.stream.window import Example
from altext.text.close import CloseReader, VectorCache
from altext.text.identity import text_id
from altext.text.model import TextModel
from altext.text.skim import Skimmed, SkimReader

__all__ = ["HORIZON", "Ask", "Decisions", "StreamLearner"]

READS_WHILE_IDLE = 4
UNSEEN_SHARE = 0.01


class Ask(NamedTuple):
    row: int
    query: Query


@dataclass(frozen=True)
class Decisions:
    """What the learner made of a batch of reviews."""

    classes: tuple[str, ...]
    probabilities: Floats
    """(reviews, classes)"""
    labels: list[str | None]
    asks: list[Ask]
    read_closely: Mask
    further: Sequence[tuple[int, Query]] = ()
    """Requests for another vote on earlier texts, each with the row whose ledger paid."""


class StreamLearner:
    def __init__(
        self,
        model: TextModel,
        settings: LearnerSettings,
        vectors: VectorCache | None = None,
        state: ProjectState | None = None,
    ) -> None:
        """It writes its queries in `book`, and learns the labels that anyone writes there."""
        self.settings = settings
        self.state = state or ProjectState(settings.classes)
        self.close_share = settings.close_read
        """The share of reviews to read closely. It may be changed between batches."""
        self.reviews_seen = 0
        self.stability = Stability()
        self._model, self._vectors = model, vectors
        self._classes = {name: number for number, name in enumerate(dict.fromkeys(settings.classes))}
        self._upheavals = self._seen_at_change = 0
        self._skim_reader, self._close_reader = SkimReader(model), CloseReader(model, vectors)
        for_asking, for_reading, for_training = np.random.default_rng(settings.seed).spawn(3)
        self._feedback = Feedback()
        trust = self._feedback.trust
        self._asker = Asker(settings, self.state, for_asking)
        self.voting = self._asker.voting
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

    @property
    def replay_batch(self) -> int:
        """How many reviews a replay should hand over before it hands over their answers."""
        settings = self.settings
        settled = 0 if self.state.drift.suspicious else self.reviews_seen - self._seen_at_change
        size = batch_size(min(self.reviews_seen, settled + 500))
        return min(size, reviews_at_full_pace(settings.budget, settings.max_pending))

    @on_one_thread
    def decide(
        self,
        texts: Sequence[str],
        ledgers: Sequence[Ledger],
        ids: Sequence[str] | None = None,
        now: float = 0.0,
    ) -> Decisions:
        """Predict each text, and ask about those worth a label. `ledgers` names the payer for each.

        Reviews without `ids` are numbered. `now` is in seconds; while it stands still, no query expires.
        """
        self.follow_book(now)
        if not texts:
            return Decisions(self.classes, np.zeros((0, len(self._classes))), [], [], np.zeros(0, bool))
        trainer, (batch, tokens) = self._trainer, self._skim_reader.read(texts)
        fresh, new_subject = trainer.observe(batch)
        if new_subject:
            self._seen_at_change, self.stability = self.reviews_seen, Stability()
            self._asker.spend_savings()
        trainer.count_readings(self._reading.read_labelled(self.close_share * len(texts) / 2))
        trainer.refit(len(self._classes))
        classifier = trainer.classifier

        opinions = Opinions(classifier, batch, fresh, self._class_shares())
        worded, doubts = ~opinions.blank, opinions.skim_alone if classifier else None
        read = self._reading.choose(self.close_share, self.reviews_seen, doubts, fresh) & worded
        rows = np.flatnonzero(read).tolist()
        opinions.read_closely(rows, self._reading.read([tokens[row] for row in rows]))
        candidates = opinions.candidates(self._feedback.surges, trainer.novelty)
        probabilities = opinions.probabilities.copy()
        if classifier:
            probabilities[worded] = self._feedback.adjust(candidates.probabilities[worded])
        labels = likeliest(self.classes, probabilities)

        asks, audits_only = [], self.settings.stop_when_stable and self.stability.stable
        for choice in self._asker.choose(texts, ledgers, candidates, audits_only=audits_only):
            row = choice.row
            review = ids[row] if ids else str(self.reviews_seen + row)
            asks.append(Ask(row, self._ask(choice, review, texts[row], labels[row], probabilities[row], now)))
            self._feedback.expect(choice.text_id, opinions.guess(row))
            # A review that will get a label must not also count as a guess, or it would vouch for itself.
            fresh[row] = False
        self._learn_unlabelled(batch, fresh, opinions)
        self.reviews_seen += len(texts)
        return Decisions(self.classes, probabilities, labels, asks, read, self.voting.ask(now))

    def teach(self, answers: Iterable[tuple[str, str | None]]) -> None:
        """Learn (text, label) pairs. The latest for a text stands, and None withdraws its label."""
        try:
            self.state.add_answers(list(answers))
        except BadRecord as error:
            raise AltextError(f"The label {error}.") from None
        self.follow_book()

    def follow_book(self, now: float = 0.0) -> None:
        """Learn what has been written in the book since the last time, and let stale queries expire."""
        state, trainer = self.state, self._trainer
        state.queries.expire(now)
        changes = [(text_id(text), text, label) for text, label in state.take_changes()]
        # Era by era, so that a learner which is rebuilt forgets just what the running one did.
        changes.sort(key=lambda change: state.era(change[0]))
        for start in range(0, len(changes), LARGEST_BATCH):
            keys, texts, labels = zip(*changes[start : start + LARGEST_BATCH], strict=True)
            batch, tokens = self._skim_reader.read(texts)
            reviews = batch.singles(range(batch.size))
            for key, label, review, ids in zip(keys, labels, reviews, tokens, strict=True):
                self._enter_era(state.era(key))
                if label is None:
                    trainer.withdraw_label(key)
                    continue
                number = self._classes.setdefault(label, len(self._classes))
                example = Example(review, number, self._feedback.settle(key, number))
                if example.vector is None and self.close_share > 0:
                    example.vector = self._reading.cached(ids)
                if example.vector is None:
                    self._reading.read_later(example, ids)
                if state.era(key) < trainer.era:
                    trainer.set_aside(key, example)
                else:
                    trainer.add_label(key, example, witness=state.came_after_alarm(key))
        self._enter_era(state.drifts)
        if self._upheavals != state.changes:
            self._upheavals, self.stability = state.changes, Stability()

    @on_one_thread
    def recall(self, texts: Sequence[str]) -> None:
        """Rebuild what unlabelled reviews teach from the latest ones, once the labels have been taught."""
        self.follow_book()
        trainer = self._trainer
        seen: list[tuple[Skimmed, Mask]] = []
        labelled = trainer.window.review_keys()
        for start in range(0, len(texts), LARGEST_BATCH):
            batch, tokens = self._skim_reader.read(texts[start : start + LARGEST_BATCH])
            fresh, new_subject = trainer.observe(batch)
            unlabelled = fresh & [key not in labelled for key in batch.keys.tolist()]
            if new_subject:
                seen.clear()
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

    def predictor(self) -> Predictor:
        """A copy of the classifier, once all deferred work is done, that later learning leaves alone."""
        self.follow_book()
        while self.catch_up():
            pass
        classifier, corpus, close_margin = self._trainer.classifier, self._trainer.corpus, 0.0
        if classifier and classifier.close and self.close_share > 0:
            close_margin = np.inf
            if self.close_share < 1 and corpus.distinct:
                recent = classifier.parzen.probabilities(classifier.skim(corpus.latest(PROBES))[1])
                close_margin = float(np.quantile(margins(recent), self.close_share))
        power = self._feedback.calibration.power
        frozen = Frozen(self.classes, self._class_shares(), classifier, close_margin, power)
        # Copied as a saved model is read, since even the layout of an array changes how sums are rounded.
        return Predictor(self._model, unflatten(Frozen, flatten(frozen)), self._vectors)

    def left_out(self) -> dict[str, Floats]:
        """By text id, each recent label's probabilities as if it were not known. Call after `predictor`."""
        return self._trainer.left_out()

    def _learn_unlabelled(self, batch: Skimmed, fresh: Mask, opinions: Opinions) -> None:
        trainer, vectors = self._trainer, opinions.vectors
        rows = [row for row in vectors if fresh[row]]
        trainer.add_readings(list(map(Reading, batch.singles(rows), map(vectors.__getitem__, rows))))
        if classifier := trainer.classifier:
            self.stability.follow(classifier)
            if self.stability.wants_probes:
                self.stability.add_probe(Probe.of(batch, fresh, vectors, opinions.probabilities), classifier)
            trainer.add_guesses(batch, opinions.ridge_scores, fresh)

    def _ask(
        self, choice: Choice, review: str, text: str, label: str | None, odds: Floats, now: float
    ) -> Query:
        # The limits of a record are the bus's to enforce; a learner with no bus has none.
        query = Query.model_construct(
            id=choice.text_id,
            review=review,
            text=text,
            reason=choice.reason,
            label=label,
            probabilities=by_class(self.classes, odds[None])[0],
            priority=choice.priority,
            time=now,
            expires=now + self.settings.expire_after,
            weight=choice.weight,
            drifts=self._trainer.era,
            votes=self.voting.at_first,
            combine=self.settings.combine,
        )
        self.state.add_query(query, logged=False)
        return query

    def _enter_era(self, era: int) -> None:
        if era > self._trainer.era:
            self._trainer.enter_era(era, lambda key: self.state.era(key) < era)
            self._feedback.start_afresh()
            self._seen_at_change = self.reviews_seen

    def _class_shares(self) -> Floats:
        """The prediction where the text says nothing. It leaves room for a class not yet seen."""
        labels = self._trainer.window.counts
        counts = np.array([labels[number] + 1 for number in self._classes.values()], np.float32)
        shares: Floats = counts / (counts.sum() + (len(counts) < 2) * max(1, counts.sum() * UNSEEN_SHARE))
        return shares

    def _read_names(self) -> Names | None:
        if len(self._classes) < 2:
            return None
        described = self.settings.class_descriptions
        texts = [described.get(name, name.replace("_", " ")) for name in self._classes]
        names, tokens = self._skim_reader.read(texts)
        return Names(names.meanings, self._close_reader.read(tokens))
