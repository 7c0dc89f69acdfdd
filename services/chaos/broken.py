"""altext with a flaw put in, to show that the audit can fail: a position is stored one commit late."""

from collections.abc import Callable
from functools import partialmethod

from altext_services.bus.contract import Bus, Transaction
from altext_services.bus.kafka.bus import KafkaBus
from altext_services.bus.sqlite import SqliteBus
from altext_services.cli import main

overdue: dict[str, bytes] = {}


def commit_out_of_order(bus: Bus, commit_together: Callable[..., None], *transactions: Transaction) -> None:
    late = [each._replace(checkpoint=overdue.get(each.writer.name, b"{}")) for each in transactions]
    commit_together(bus, *late)
    overdue.update({each.writer.name: each.checkpoint for each in transactions})


if __name__ == "__main__":
    for kind in (KafkaBus, SqliteBus):
        kind.commit = partialmethod(commit_out_of_order, kind.commit)  # type: ignore[assignment, method-assign]
    main()
