"""The hard cap on labels: whatever a strategy wants, the ledger has the last word."""

from dataclasses import dataclass

# Credit is counted in whole units, so that rounding can never grant a label that was not earned.
UNITS_PER_LABEL = 10**9


@dataclass(slots=True)
class Ledger:
    """The unspent credit of one stream or partition."""

    units: int = 0

    @classmethod
    def opening(cls, warm_up: int, partition: int = 0, partitions: int = 1) -> "Ledger":
        """A partition's part of the warm-up credit, in whole labels so that all of it can be spent."""
        return cls(len(range(partition, warm_up, partitions)) * UNITS_PER_LABEL)

    @property
    def credit(self) -> float:
        return self.units / UNITS_PER_LABEL

    def earn(self, budget: float, reviews: int = 1) -> None:
        self.units += int(budget * UNITS_PER_LABEL) * reviews

    def spend(self, labels: int = 1) -> bool:
        """Pay for these labels, or return False if the credit does not cover them all."""
        if self.units < labels * UNITS_PER_LABEL:
            return False
        self.units -= labels * UNITS_PER_LABEL
        return True
