"""The one learner's model, made anew for each round.

A learner that lived through the rounds would keep its first guesses about the pool, since it counts each
review once.
"""

import zlib
from collections.abc import Sequence

from altext.labels.state import ProjectState
from altext.pool.shortlist import Offer, in_parts
from altext.settings import LearnerSettings
from altext.stream.close_projection import MOST_EXAMPLES
from altext.stream.learner import StreamLearner
from altext.stream.predictor import Predictor
from altext.stream.trainer import MOST_READINGS
from altext.text.close import CloseReader, VectorCache
from altext.text.model import TextModel
from altext.text.skim import SkimReader

# With close reading, at most this many reviews besides the labelled ones are read to learn from.
TYPICAL_READINGS = 400


class Fitter:
    def __init__(self, model: TextModel, vectors: VectorCache | None = None) -> None:
        """The cache saves time. It has no say in which reviews a model learns from."""
        self._model, self._shared = model, {} if vectors is None else vectors

    def fit(self, settings: LearnerSettings, state: ProjectState, texts: Sequence[str]) -> Predictor:
        """From a book that no learner has followed, and from the latest reviews."""
        vectors = _NotingCache(self._shared)
        if settings.close_read:
            # The same reviews in every round, so that they are read once. A learner looks no further back.
            typical = sorted(texts[-4 * MOST_READINGS :], key=_digest)
            typical = typical[: min(TYPICAL_READINGS, round(settings.close_read * len(texts)))]
            labelled = list(map(state.text, state.labels))[-MOST_EXAMPLES:]
            skim_reader, close_reader = SkimReader(self._model), CloseReader(self._model, vectors)
            for part in in_parts(Offer("", text) for text in [*labelled, *typical]):
                close_reader.read(skim_reader.read([each.text for each in part])[1])
        learner = StreamLearner(self._model, settings, vectors.used, state)
        learner.recall(texts)
        return Predictor(self._model, learner.predictor().frozen, self._shared)


class _NotingCache:
    """A learner takes in every vector that its cache holds, so it is given only those that were `used`."""

    def __init__(self, shared: VectorCache) -> None:
        self.used: dict[bytes, bytes] = {}
        self._shared = shared

    def get(self, key: bytes) -> bytes | None:
        if value := self._shared.get(key):
            self.used[key] = value
        return value

    def __setitem__(self, key: bytes, value: bytes) -> None:
        self.used[key] = self._shared[key] = value


def _digest(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
