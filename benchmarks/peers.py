"""The peers, each set up as its documentation advises, under the same hard cap as altext.

Runs in the peers' own environment: python -m benchmarks.peers NAME TRIAL.json OUTCOME.json
Peers get two favours: they know the classes in advance, and batch vectorisers see the whole stream first.
"""

import hashlib
import json
import random
import sqlite3
import string
import sys
import time
import warnings
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from altext.stream.ledger import Ledger
from altext.stream.pacing import batch_size
from benchmarks.trial import WARM_UP, Outcome, Trial, save

Chances = dict[str, float]


class MarginSampler:
    """Records each prediction, and asks about the smallest recent margins; more freely as credit piles up."""

    def __init__(self, trial: Trial) -> None:
        self.outcome = Outcome()
        self._budget = trial.budget
        self._ledger = Ledger.opening(WARM_UP)
        self._latest: deque[float] = deque()
        self._sorted: list[float] = []
        self._ties = random.Random(trial.seed)

    def asks(self, chances: Chances) -> bool:
        second, first = sorted([0.0, 0.0, *chances.values()])[-2:]
        margin = first - second + 1e-12 * self._ties.random()
        self._latest.append(margin)
        insort(self._sorted, margin)
        if len(self._latest) > 300:
            del self._sorted[bisect_left(self._sorted, self._latest.popleft())]
        rank = bisect_left(self._sorted, margin) / len(self._sorted)
        return self.record(chances, rank < self._budget * min(3, self._ledger.credit / 2))

    def record(self, chances: Chances, wanted: bool) -> bool:
        self._ledger.earn(self._budget)
        asked = (wanted or len(self.outcome.queried) < WARM_UP) and self._ledger.spend()
        self.outcome.predicted.append(max(chances, key=chances.__getitem__, default=None))
        self.outcome.confidence.append(float(max(chances.values(), default=0)))
        self.outcome.queried.append(asked)
        return asked


def one_at_a_time(
    trial: Trial, predict: Callable[[str], Chances], learn: Callable[[str, str], Any]
) -> Outcome:
    sampler, started = MarginSampler(trial), time.process_time()
    answers, queried = trial.answers, sampler.outcome.queried
    for number, text in enumerate(trial.texts):
        sampler.asks(predict(text))
        if (due := number - trial.delay) >= 0 and queried[due]:
            learn(trial.texts[due], answers[due])
    sampler.outcome.cpu_seconds = time.process_time() - started
    return sampler.outcome


def in_batches(trial: Trial, vectors: Any, seconds_to_vectorise: float, strength: float) -> Outcome:
    """Logistic regression, in altext's batches, and refitted when a twentieth of the labels is new."""
    from sklearn.linear_model import LogisticRegression

    sampler, started = MarginSampler(trial), time.process_time()
    labelled: list[int] = []
    model, fitted_on, seen = None, 0, 0
    while seen < len(trial.texts):
        rows = range(seen, min(len(trial.texts), seen + batch_size(seen)))
        labels = [trial.labels[row] for row in labelled]
        if len(set(labels)) > 1 and len(labelled) > 1.05 * fitted_on:
            model = LogisticRegression(C=strength, class_weight="balanced", max_iter=300)
            model, fitted_on = model.fit(vectors[labelled], labels), len(labelled)
        chances = [dict.fromkeys(labels[:1], 1.0)] * len(rows)
        if model is not None:
            table = model.predict_proba(vectors[rows.start : rows.stop]).tolist()
            chances = [dict(zip(model.classes_.tolist(), line, strict=True)) for line in table]
        labelled += [row for row, guess in zip(rows, chances, strict=True) if sampler.asks(guess)]
        seen = rows.stop
    sampler.outcome.cpu_seconds = time.process_time() - started + seconds_to_vectorise
    return sampler.outcome


def with_drift_detector(model: Any) -> Any:
    from river import drift

    return drift.DriftRetrainingClassifier(model, drift.binary.DDM())


def river_bayes(trial: Trial, work: Path, wrap: Callable[[Any], Any] = lambda model: model) -> Outcome:
    from river import feature_extraction, naive_bayes

    model = wrap(feature_extraction.BagOfWords() | naive_bayes.MultinomialNB())
    return one_at_a_time(trial, model.predict_proba_one, model.learn_one)


def river_logistic(trial: Trial, work: Path, wrap: Callable[[Any], Any] = lambda model: model) -> Outcome:
    from river import feature_extraction, linear_model, multiclass, optim

    # With the default step of 0.01, a few hundred labels barely move the weights.
    logistic = linear_model.LogisticRegression(optimizer=optim.AdaGrad(0.5))
    classes = trial.classes
    if len(classes) > 2:
        model = wrap(feature_extraction.TFIDF() | multiclass.OneVsRestClassifier(logistic))
        return one_at_a_time(trial, model.predict_proba_one, model.learn_one)
    model = wrap(feature_extraction.TFIDF() | logistic)
    return one_at_a_time(
        trial,
        lambda text: {classes[side]: chance for side, chance in model.predict_proba_one(text).items()},
        lambda text, label: model.learn_one(text, label == classes[1]),
    )


def vowpal_wabbit(trial: Trial, work: Path) -> Outcome:
    from vowpalwabbit import Workspace

    classes = trial.classes
    binary = len(classes) == 2
    task = "--link logistic" if binary else f"--oaa {len(classes)} --probabilities"
    model = Workspace(f"--quiet --loss_function logistic -b 22 {task}")
    separators = (string.punctuation + "\r\n\t").encode()
    to_spaces = bytes.maketrans(separators, b" " * len(separators))
    targets = dict(zip(classes, [-1, 1] if binary else range(1, len(classes) + 1), strict=True))

    def line(text: str) -> str:
        return "| " + text.lower().encode().translate(to_spaces).decode()

    def predict(text: str) -> Chances:
        answer = model.predict(line(text))
        return dict(zip(classes, [1 - answer, answer] if binary else answer, strict=True))

    return one_at_a_time(trial, predict, lambda text, label: model.learn(f"{targets[label]} {line(text)}"))


def scikit_learn(trial: Trial, work: Path) -> Outcome:
    from sklearn.feature_extraction.text import TfidfVectorizer

    started = time.process_time()
    vectors = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(trial.texts)
    return in_batches(trial, vectors, time.process_time() - started, strength=10)


def sentence_transformers(trial: Trial, work: Path) -> Outcome:
    """Each vector is kept with the CPU time that it took, and is charged again whenever it is used."""
    store = sqlite3.connect(work / "peer-vectors.db", timeout=60)
    store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, seconds REAL)")

    def stored(text: str) -> Any:
        key = hashlib.sha256(text.encode()).digest()
        return store.execute("SELECT vector, seconds FROM vectors WHERE key = ?", [key]).fetchone()

    if missing := [text for text in dict.fromkeys(trial.texts) if not stored(text)]:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer("intfloat/e5-small-v2", device="cpu")
        started = time.process_time()
        # On one core, small batches are faster than the default of 32.
        texts = [text.replace("<br />", " ") for text in missing]
        fresh = model.encode(texts, prompt="query: ", normalize_embeddings=True, batch_size=4)
        each = (time.process_time() - started) / len(missing)
        with store:
            for text, vector in zip(missing, fresh, strict=True):
                key = hashlib.sha256(text.encode()).digest()
                store.execute("REPLACE INTO vectors VALUES (?, ?, ?)", [key, vector.tobytes(), each])
    blobs, seconds = zip(*map(stored, trial.texts), strict=True)
    vectors = np.array([np.frombuffer(blob, np.float32) for blob in blobs])
    # e5's vectors all point much the same way, which a plain logistic regression handles badly.
    return in_batches(trial, vectors - vectors.mean(axis=0), sum(seconds), strength=10)


def textbook(trial: Trial, work: Path) -> Outcome:
    """An RBF Parzen classifier on 5,000 TF-IDF terms, fitted on the labels among the last 200 reviews."""
    from skactiveml.classifier import ParzenWindowClassifier
    from skactiveml.stream import StreamProbabilisticAL
    from sklearn.feature_extraction.text import TfidfVectorizer

    from altext.simulation.textbook import TextbookLoop

    classes = trial.classes
    sampler, started = MarginSampler(trial), time.process_time()
    vectors = TfidfVectorizer(max_features=5000).fit_transform(trial.texts)
    model = ParzenWindowClassifier(classes=range(len(classes)), random_state=trial.seed)
    strategy = StreamProbabilisticAL(budget=trial.budget, random_state=trial.seed)
    loop, answers = TextbookLoop(model, strategy, vectors, window=200), trial.answers
    for number in range(len(answers)):
        fitted, row, wanted = loop.step(number)
        sampler.record(dict(zip(classes, fitted.predict_proba(row)[0], strict=True)), wanted)
        if (due := number - trial.delay) >= 0 and sampler.outcome.queried[due]:
            loop.labels[due] = classes.index(answers[due])
    sampler.outcome.cpu_seconds = time.process_time() - started
    return sampler.outcome


PEERS: dict[str, Callable[[Trial, Path], Outcome]] = {
    "textbook": textbook,
    "river-bayes": river_bayes,
    "river-logistic": river_logistic,
    "vowpal-wabbit": vowpal_wabbit,
    "scikit-learn": scikit_learn,
    "sentence-transformers": sentence_transformers,
}
DRIFT_PEERS = {
    "river-bayes, DDM": partial(river_bayes, wrap=with_drift_detector),
    "river-logistic, DDM": partial(river_logistic, wrap=with_drift_detector),
}

if __name__ == "__main__":
    # The first few labels of many classes look like a regression task to scikit-learn.
    warnings.filterwarnings("ignore", "The number of unique classes")
    name, trial_file, outcome_file = sys.argv[1:]
    trial = Trial(**json.loads(Path(trial_file).read_bytes()))
    save((PEERS | DRIFT_PEERS)[name](trial, Path(outcome_file).parent), Path(outcome_file))
