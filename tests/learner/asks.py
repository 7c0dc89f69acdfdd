"""Drives the asker on made-up scores, with no text model."""

import numpy as np

from altext.labels.state import ProjectState
from altext.messages import Label, Query
from altext.model.parzen import fit_parzen
from altext.stream.asking import Asker
from altext.stream.ledger import Ledger
from altext.stream.parameters import StreamParameters
from altext.stream.strategies import Candidates


def scores(rng, count, classes):
    points = rng.normal(size=(count, classes)).astype(np.float32)
    return points - points.mean(axis=1, keepdims=True)


def stream_of_asks(settings, partitions, batch, reviews, distinct, *, classes=lambda position: 2):
    """Yields (position, text, reason). Every seventh review is blank, and each batch is answered at once."""
    rng, state = np.random.default_rng(settings.seed), ProjectState()
    asker = Asker(settings, state, StreamParameters(), rng)
    ledgers = [Ledger.opening(settings.warm_up, number, partitions) for number in range(partitions)]
    for start in range(0, reviews, batch):
        blank = np.arange(start, start + batch) % 7 == 0
        texts = ["" if empty else f"text {rng.integers(distinct)}" for empty in blank]
        payers = [ledgers[number] for number in rng.integers(partitions, size=batch)]
        window, points = scores(rng, 50, classes(start)), scores(rng, batch, classes(start))
        parzen = fit_parzen(window, np.eye(classes(start), dtype=np.float32)[window.argmax(axis=1)])
        candidates = Candidates(
            parzen.probabilities(points), np.ones(batch), ~blank, blank, points, [parzen] * batch
        )
        for row, key, reason, _, _ in asker.choose(texts, payers, candidates, audits_only=False):
            state.add_query(
                Query(id=key, review="r", text=texts[row], reason=reason, label=None, probabilities={})
            )
            state.add_label(Label(id=key, label="any"))
            yield start + row, texts[row], reason
