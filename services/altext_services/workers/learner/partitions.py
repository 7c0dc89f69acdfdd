"""The partitions that a learner holds, and what it has to commit for each."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass

from altext.messages import Reject
from altext.stream.ledger import Ledger
from altext_services.bus.contract import Bus, Record, Topic, Transaction, Writer
from altext_services.project.checkpoints import Checkpoints, PartitionCheckpoint, partition_writer
from altext_services.workers.learner.intake import refuse_unreadable_input
from altext_services.workers.learner.outbox import Outbox

# A project that has read this many records without finding a review is probably reading the wrong format.
REJECTS_BEFORE_DOUBT = 100


@dataclass
class HeldPartition:
    writer: Writer
    place: PartitionCheckpoint
    ledger: Ledger
    outbox: Outbox
    stored_position: int


class HeldPartitions:
    """Each partition has a writer of its own, so whoever takes it over fences its last owner and no other."""

    def __init__(self, bus: Bus, partitions: Collection[int], warm_up: int) -> None:
        self._bus = bus
        self.held: dict[int, HeldPartition] = {}
        prediction_partitions = len(bus.ends(Topic.PREDICTIONS))
        with ExitStack() as opened:
            writers = {}
            for number in sorted(partitions):
                writers[number] = bus.writer(partition_writer(number))
                opened.callback(writers[number].close)
            checkpoints = Checkpoints(bus)
            everywhere = [checkpoints.partition(number) for number in bus.ends(Topic.REVIEWS)]
            # Partitions that were added to a running project bring no warm-up credit of their own.
            sharing = max(place.opened_among for place in everywhere) or len(everywhere)
            for number, writer in writers.items():
                place = everywhere[number]
                if not place.opened_among and number < sharing:
                    place.credit_units = Ledger.opening(warm_up, number, sharing).units
                place.opened_among = sharing
                outbox = Outbox(number % prediction_partitions)
                self.held[number] = HeldPartition(
                    writer, place, Ledger(place.credit_units), outbox, place.position
                )
            self._reader = bus.reader(
                Topic.REVIEWS, {n: claim.place.position for n, claim in self.held.items()}
            )
            opened.callback(self._reader.close)
            self._input_is_proven = any(place.predictions for place in everywhere)
            for number in self.held:
                self._reject_what_has_expired(number)
            self.close = opened.pop_all().close

    def _reject_what_has_expired(self, number: int) -> None:
        claim, kept_from = self.held[number], self._reader.position(number)
        due = max(claim.place.position, self._bus.input.starts.get(number, 0) if self._bus.input else 0)
        if due < kept_from:
            reason = f"Kafka's retention removed offsets {due} to {kept_from - 1} before they were read"
            topic = self._bus.full_name(Topic.REVIEWS)
            lost = Reject(topic=topic, partition=number, offset=due, reason=reason, record=None)
            claim.outbox.add_reject(Topic.REVIEWS, lost)
            claim.place.position = kept_from

    def read(self, limit: int, timeout: float) -> list[Record]:
        """Records that must each be answered in their partition's outbox before the next commit."""
        records = self._reader.read(limit, timeout)
        for record in records:
            self.held[record.partition].place.records += 1
        # Past the last record's transaction marker too, or its expiry would look like a loss.
        for number, claim in self.held.items():
            claim.place.position = self._reader.position(number)
        return records

    def commit(self, *, only_asking: bool = False) -> list[Outbox]:
        """For each partition: its outputs, its credit and its position, all or nothing.

        With `only_asking`, a partition that has no query keeps its outputs for a later commit.
        """
        if not self._input_is_proven:
            self._doubt_the_input()
        transactions, sent = [], []
        for claim in self.held.values():
            # Aborted records have no outputs. Their expiry would look like a loss if they were not passed.
            has_moved = self._input_is_proven and claim.place.position != claim.stored_position
            if claim.outbox.queries if only_asking else claim.outbox.records or has_moved:
                claim.place.credit_units, claim.stored_position = claim.ledger.units, claim.place.position
                transactions.append(Transaction(claim.writer, claim.outbox.records, claim.place.encode()))
                sent.append(claim.outbox)
                claim.outbox = claim.outbox.emptied()
        if transactions:
            self._bus.commit(*transactions)
        return sent

    def _doubt_the_input(self) -> None:
        places = [claim.place for claim in self.held.values()]
        if any(place.predictions for place in places):
            self._input_is_proven = True
        elif sum(place.records for place in places) >= REJECTS_BEFORE_DOUBT:
            refuse_unreadable_input(self._bus)
            self._input_is_proven = True

    @property
    def lag(self) -> int:
        return self._reader.lag()

    @property
    def credit(self) -> float:
        return sum(claim.ledger.credit for claim in self.held.values())

    def are_read_to_the_end(self) -> bool:
        return self._reader.has_reached(self._bus.ends(Topic.REVIEWS))
