"""altext with a flaw put in, to show that the audit can fail: a position is stored one commit late."""

from altext_services.bus.contract import Bus, Transaction
from altext_services.cli import main

commit_together = Bus.commit
overdue: dict[str, bytes] = {}


def commit_out_of_order(self: Bus, *transactions: Transaction) -> None:
    commit_together(
        self, *[each._replace(checkpoint=overdue.get(each.writer.name, b"{}")) for each in transactions]
    )
    overdue.update({each.writer.name: each.checkpoint for each in transactions})


if __name__ == "__main__":
    Bus.commit = commit_out_of_order  # type: ignore[method-assign]
    main()
