"""What was predicted for each query, kept until its label shows how good the prediction was."""

from collections import OrderedDict
from dataclasses import dataclass

from altext.arrays import Floats
from altext.stream.calibration import Calibration, sharpen
from altext.stream.surges import Surges
from altext.stream.trust import Trust

MOST_PENDING = 10_000


@dataclass(frozen=True)
class Guess:
    """Uncalibrated probabilities, and the close reader's vector if the review was read closely."""

    probabilities: Floats
    vector: Floats | None
    by_each_reader: tuple[Floats, Floats] | None


class Feedback:
    def __init__(self) -> None:
        self.calibration = Calibration()
        self.trust = Trust()
        self.surges = Surges()
        self._pending: OrderedDict[str, Guess] = OrderedDict()

    def start_afresh(self) -> None:
        """After a drift, how the old model fared says nothing about the new one."""
        self.calibration, self.surges = Calibration(), Surges()
        for key, guess in self._pending.items():
            self._pending[key] = Guess(guess.probabilities[:0], guess.vector, None)

    def adjust(self, probabilities: Floats) -> Floats:
        return sharpen(probabilities, self.calibration.power)

    def expect(self, text_id: str, guess: Guess) -> None:
        self._pending[text_id] = guess
        if len(self._pending) > MOST_PENDING:
            self._pending.popitem(last=False)

    def settle(self, text_id: str, label: int) -> Floats | None:
        """Score the guess about a text that now has a label, and hand back its vector."""
        guess = self._pending.pop(text_id, None)
        if guess is None:
            return None
        self.surges.observe(guess.probabilities, label)
        if len(guess.probabilities) > 1:
            self.calibration.observe(guess.probabilities, label)
        if guess.by_each_reader:
            self.trust.observe_label(*guess.by_each_reader, label)
        return guess.vector
