"""The learner: reviews and labels go in, predictions and queries come out. It does no I/O."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from altext.arrays import Floats, Mask, margins
from altext.labels.state import ProjectState
from altext.messages import Query, likeliest_three
from altext.model.classifier import Classifier, Opinions
from altext.model.fitting import Fit
from altext.model.model import Model, by_class, likeliest
from altext.model.trainer import Trainer
from altext.monitoring.stability import Stability
from altext.settings import LearnerSettings
from altext.speed import on_one_thread
from altext.stream.asking import Asker, Choice
from altext.stream.class_shares import ClassShares
from altext.stream.ledger import Ledger
from altext.stream.novelty import Novelty
from altext.stream.pacing import batch_size
from altext.stream.parameters import StreamParameters
from altext.stream.ranks import RollingRanks
from altext.stream.refitting import Refitter
from altext.stream.strategies import Candidates
from altext.text.documents import Document, documents_of, skimmed, vectors_of
from altext.text.encoder import Encoder

READS_WHILE_IDLE = 8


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
    """It writes its queries in `state`, and learns the labels that anyone writes there."""

    def __init__(
        self,
        encoder: Encoder,
        settings: LearnerSettings,
        state: ProjectState | None = None,
        parameters: StreamParameters | None = None,
    ) -> None:
        self.settings, self.state = settings, state or ProjectState(settings.classes)
        self._encoder, self._parameters = encoder, (p := parameters or StreamParameters())
        self.trainer = Trainer(encoder, settings, p.model)
        self.close_share = settings.close_read
        """The share of reviews to read closely. It may be changed between batches."""
        self.is_hurried = False
        """Whether training texts must wait their turn for the close reader, so that no batch waits long."""
        self.reviews_seen = self._seen_at_change = 0
        for_asking, self._rng = np.random.default_rng(settings.seed).spawn(2)
        self._refitter = Refitter(self.trainer, self.state, p.refit)
        self._class_shares = ClassShares(self.state, p.prior_shift)
        self._asker = Asker(settings, self.state, p, for_asking)
        self.voting = self._asker.voting
        self._doubts = RollingRanks()
        self._novelty: Novelty | None = None
        self._stability, self._stable_since = Stability(p.stability), self._changes()
        self._probes: list[Document] = []

    @property
    def model(self) -> Model:
        """The one that it predicts with. `trainer.model` gives the same, with nothing left out of date."""
        return Model(self._encoder, self._refitter.update(0 if self.is_hurried else math.inf).classifier)

    @property
    def window_size(self) -> int:
        return int(self._refitter.training.in_window.sum()) if self._refitter.fit else 0

    @property
    def stability(self) -> Stability:
        """It begins again after a drift or a new class."""
        if (changes := self._changes()) != self._stable_since:
            if changes[0] != self._stable_since[0]:
                self._seen_at_change = self.reviews_seen
            self._stability, self._stable_since = Stability(self._parameters.stability), changes
        return self._stability

    @property
    def replay_batch(self) -> int:
        """How many reviews a replay should hand over before it hands over their answers."""
        settled = 0 if self.state.timeline.drift.suspicious else self.reviews_seen - self._seen_at_change
        return min(batch_size(min(self.reviews_seen, settled + 500)), self._asker.longest_batch)

    def resume(self, texts: Sequence[str]) -> None:
        """Go on after these reviews, which were predicted before a restart."""
        self.trainer.resample(texts)
        self.reviews_seen, self._stable_since = len(texts), self._changes()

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
        self.state.queries.expire(now)
        documents = documents_of(texts, batch := self._encoder.skim(texts))
        fresh = self.trainer.sample.add(documents)
        fitted = self._refitter.update(self.close_share * len(texts) / 2 if self.is_hurried else math.inf)
        classes, opinions = fitted.classifier.classes, Opinions(fitted.classifier, batch)
        read = self._choose_close_reads(documents, opinions, fresh)
        rows = np.flatnonzero(read).tolist()
        vectors = vectors_of(self._encoder, [documents[row] for row in rows])
        opinions.reconsider(rows, vectors)
        shifted = self._class_shares.adjust(opinions.counted, classes)
        probabilities = self._class_shares.adjust(opinions.calibrated(), classes)
        labels = likeliest(classes, probabilities)

        self._follow_stability(fitted.classifier)
        candidates = self._candidates(fitted, opinions, shifted, fresh, rows, vectors)
        asks, audits_only = [], self.settings.stop_when_stable and self.stability.stable
        for choice in self._asker.choose(texts, ledgers, candidates, audits_only=audits_only):
            row = choice.row
            final, raw = by_class(classes, np.array([probabilities[row], opinions.raw[row]]))
            said = {"label": labels[row], "probabilities": final, "raw": likeliest_three(raw)}
            review = ids[row] if ids else str(self.reviews_seen + row)
            asks.append(Ask(row, self._ask(choice, now, review=review, text=texts[row], **said)))
            self.trainer.expect_label(choice.text_id, documents[row])
        self.reviews_seen += len(texts)
        return Decisions(classes, probabilities, labels, asks, read, self.voting.ask(now))

    def catch_up(self) -> bool:
        """Do one small piece of deferred work, and say whether there was any."""
        before, waiting = self._refitter.fit, bool(self._refitter.unread)
        return self._refitter.update(READS_WHILE_IDLE, eager=True) is not before or waiting

    def _changes(self) -> tuple[int, int]:
        return self.state.drifts, self.state.timeline.changes

    def _choose_close_reads(self, documents: list[Document], opinions: Opinions, fresh: Mask) -> Mask:
        """The share that the skim reader doubts most, and those that the next model is to learn from."""
        if (share := self.close_share) in (0, 1):
            return ~opinions.blank & bool(share)
        sample = self.trainer.sample
        drawn = fresh & [sample.will_read(each) for each in documents]
        if share < self.settings.close_read:
            drawn &= self._rng.random(len(drawn)) < share / self.settings.close_read
        has_opinion = opinions.scores.any()
        doubts = -margins(opinions.counted) if has_opinion else self._rng.random(len(fresh))
        # The random draw is part of the share.
        at_random = share * self._parameters.model.sample.read_share
        doubtful = self._doubts.among_latest(doubts, fresh) < (share - at_random) / (1 - at_random)
        self._doubts.remember(doubts[fresh])
        return (doubtful | drawn) & ~opinions.blank

    def _candidates(
        self, fitted: Fit, opinions: Opinions, shifted: Floats, fresh: Mask, read: list[int], vectors: Floats
    ) -> Candidates:
        skim, close, weights = fitted.classifier.skim, fitted.classifier.close, np.ones(len(fresh))
        if skim is None:
            return Candidates(shifted, weights, fresh, opinions.blank)
        parzens = [skim.parzen] * len(weights)
        if close and fitted.close and read:
            if self._novelty is None or self._novelty.close is not fitted.close:
                self._novelty = Novelty(fitted.close, self._parameters.model.close.penalty)
            weights[read] = self._novelty.of(vectors) ** self._parameters.asking.novelty_power
            for row in read:
                parzens[row] = close.parzen
        return Candidates(shifted, weights, fresh, opinions.blank, opinions.scores, parzens)

    def _follow_stability(self, classifier: Classifier) -> None:
        def predicted(documents: list[Document]) -> list[str | None]:
            opinions = Opinions(classifier, skimmed(documents))
            rows = [row for row, each in enumerate(documents) if each.vector is not None]
            opinions.reconsider(rows, vectors_of(self._encoder, [documents[row] for row in rows]))
            return likeliest(classifier.classes, opinions.raw)

        if self.stability.round_is_over(classifier.labels) and classifier.skim and len(self.trainer.sample):
            earlier = self._probes
            self._probes = self.trainer.sample.latest(self._parameters.stability.reviews)
            labels = predicted([*earlier, *self._probes])
            self.stability.next_round(classifier.labels, labels[: len(earlier)], labels[len(earlier) :])

    def _ask(self, choice: Choice, now: float, **review: Any) -> Query:
        # The limits of a record are the bus's to enforce; a learner with no bus has none.
        query = Query.model_construct(
            id=choice.text_id,
            reason=choice.reason,
            priority=choice.priority,
            time=now,
            expires=now + self.settings.expire_after,
            weight=choice.weight,
            chance=None if choice.reason == "strategy" else 1 / choice.weight,
            drifts=self.state.drifts,
            votes=self.voting.at_first,
            combine=self.settings.combine,
            **review,
        )
        self.state.add_query(query, logged=False)
        return query
