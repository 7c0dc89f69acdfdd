"""A pool is read again in every round, so what does not change is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from altext.arrays import Floats, Ints
from altext.text.model import TextModel
from altext.text.tokens import Tokeniser
from altext.text.transformer import Transformer

MOST_BYTES = 200_000_000
BYTES_FOR_EACH_TEXT = 250


class _RememberingTokeniser(Tokeniser):
    """Keeps the first texts that it meets: a sweep would push the latest ones out before it came back."""

    def __init__(self, tokeniser: Tokeniser) -> None:
        vars(self).update(vars(tokeniser))
        self._tokeniser = tokeniser
        self._known: dict[str, Ints] = {}
        self._room = MOST_BYTES

    def encode(self, texts: Sequence[str]) -> list[Ints]:
        known = self._known
        new = [text for text in texts if text not in known]
        found = dict(zip(new, self._tokeniser.encode(new), strict=True))
        if self._room > 0:
            # The tokenizer's own arrays keep much else alive.
            known.update((text, ids.copy()) for text, ids in found.items())
            self._room -= sum(len(text) + ids.nbytes + BYTES_FOR_EACH_TEXT for text, ids in found.items())
        return [found[text] if text in found else known[text] for text in texts]


@dataclass(frozen=True)
class RememberingModel(TextModel):
    """The same text model, which tokenises each text once. That is most of the work of skimming it."""

    plain: TextModel

    @classmethod
    def of(cls, model: TextModel) -> "RememberingModel":
        return model if isinstance(model, cls) else cls(model.folder, model.threads, model)

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return _RememberingTokeniser(self.plain.tokeniser)

    @cached_property
    def table(self) -> tuple[Ints, Floats]:
        return self.plain.table

    @cached_property
    def transformer(self) -> Transformer:
        return self.plain.transformer
