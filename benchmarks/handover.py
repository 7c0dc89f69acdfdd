"""The model that users take away: how it compares with the running learner, and how sure it claims to be."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from altext.arrays import Floats, Mask, unit_rows
from altext.labels.state import ProjectState
from altext.model.model import Model
from altext.model.trainer import Trainer
from altext.settings import LearnerSettings
from altext.stream.learner import StreamLearner
from altext.stream.ledger import Ledger
from altext.text.encoder import TextEncoder
from benchmarks.ours import text_model
from benchmarks.report import markdown
from benchmarks.runner import vectors
from benchmarks.scores import calibration_error
from benchmarks.streams import BUILT_IN, Stream, streams_in
from benchmarks.trial import WARM_UP, Trial

UNSEEN = 1500
UNLABELLED = 2000
BUDGET = 0.15
SURE = 0.95


class Judged(NamedTuple):
    right: Mask
    confidence: Floats


def encoder() -> TextEncoder:
    return TextEncoder(text_model(), vectors())


def judged(trial: Trial, classes: Sequence[str], probabilities: Floats) -> Judged:
    predicted = np.array(classes)[probabilities.argmax(axis=1)]
    return Judged(predicted == np.array(trial.labels[-UNSEEN:]), probabilities.max(axis=1))


def judged_model(trial: Trial, model: Model) -> Judged:
    return judged(trial, model.classes, model.probabilities(trial.texts[-UNSEEN:]))


def fitted(settings: LearnerSettings, state: ProjectState, reviews: Sequence[str]) -> Model:
    trainer = Trainer(encoder(), settings)
    trainer.resample(reviews)
    return trainer.model(state)


def streamed(trial: Trial, settings: LearnerSettings, labels: int) -> dict[str, Judged]:
    """A learner runs until it has these labels. It then goes on through the unseen texts, with no more."""
    learner, ledger = StreamLearner(encoder(), settings), Ledger.opening(WARM_UP)
    while len(learner.state.labels) < labels and (start := learner.reviews_seen) < len(trial.texts) - UNSEEN:
        texts = trial.texts[start : min(start + learner.replay_batch, len(trial.texts) - UNSEEN)]
        asks = learner.decide(texts, [ledger] * len(texts)).asks[: labels - len(learner.state.labels)]
        learner.state.add_answers([(texts[row], trial.labels[start + row]) for row, _ in asks])
    exported = fitted(settings, learner.state, trial.texts[: learner.reviews_seen])
    learner.catch_up()
    running, later = learner.model, []
    for start in range(-UNSEEN, 0, 100):
        later.append(learner.decide(trial.texts[start:][:100], [Ledger() for _ in range(100)]))
    return {
        "running": judged_model(trial, running),
        "going on": judged(trial, later[0].classes, np.vstack([each.probabilities for each in later])),
        "exported": judged_model(trial, exported),
    }


def seeded(trial: Trial, settings: LearnerSettings, labels: int) -> dict[str, Judged]:
    state, texts = ProjectState(), trial.texts[:labels]
    state.add_answers(list(zip(texts, trial.labels, strict=False)))
    return {
        "seeds alone": judged_model(trial, fitted(settings, state, [])),
        "seeds and reviews": judged_model(trial, fitted(settings, state, trial.texts[labels:][:UNLABELLED])),
    }


def beside_logistic(trial: Trial, settings: LearnerSettings, labels: int) -> dict[str, Judged]:
    """`TextClassifier` fits this model. The peer has the same vectors, centred, which suits it best."""
    state, texts = ProjectState(), trial.texts[:labels]
    state.add_answers(list(zip(texts, trial.labels, strict=False)))
    known, unseen = encoder().read_closely(texts), encoder().read_closely(trial.texts[-UNSEEN:])
    known, unseen = (unit_rows(each - known.mean(axis=0)) for each in (known, unseen))
    peer = LogisticRegression(C=10, max_iter=500).fit(known, trial.labels[:labels])
    return {
        "TextClassifier": judged_model(trial, fitted(settings, state, texts)),
        "logistic": judged(trial, peer.classes_, peer.predict_proba(unseen)),
    }


def named(trial: Trial, settings: LearnerSettings, labels: int) -> dict[str, Judged]:
    settings = settings.model_copy(update={"classes": tuple(trial.classes)})
    return {"names alone": judged_model(trial, fitted(settings, ProjectState(), trial.texts[:UNLABELLED]))}


Case = Callable[[Trial, LearnerSettings, int], dict[str, Judged]]
CASES: dict[str, tuple[Case, tuple[int, ...]]] = {
    "streamed": (streamed, (40, 100, 200, 500)),
    "seeded": (seeded, (40, 200)),
    "logistic": (beside_logistic, (40, 100, 500)),
    "named": (named, (0,)),
}


def measure(case: str, share: float, seeds: int, stream: Stream) -> dict[tuple[str, int], list[Judged]]:
    (make, counts), runs = CASES[case], dict[tuple[str, int], list[Judged]]()
    for seed in range(seeds):
        settings = LearnerSettings(budget=BUDGET, close_read=share, seed=seed)
        for labels in counts:
            for name, run in make(stream.trial(seed), settings, labels).items():
                runs.setdefault((name, labels), []).append(run)
    return runs


def figures(runs: list[Judged]) -> Iterator[tuple[str, Any]]:
    yield "accuracy", np.mean([run.right.mean() for run in runs])
    yield "mean confidence", np.mean([run.confidence.mean() for run in runs])
    yield "calibration error", np.mean([calibration_error(*run) for run in runs])
    sure = np.concatenate([run.right[run.confidence >= SURE] for run in runs])
    yield f"right, of those at {SURE}", sure.mean() if len(sure) >= 30 else np.nan


def main() -> None:
    parser = argparse.ArgumentParser("make bench-handover ARGS=", description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--streams", type=Path, help="a folder of text,label files (.csv or .csv.gz)")
    parser.add_argument("--only", nargs="+", help="these streams alone")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--close-read", type=float, default=0.25)
    options = parser.parse_args()
    streams = [BUILT_IN[0], BUILT_IN[-1], *(streams_in(options.streams) if options.streams else [])]
    streams = [stream for stream in streams if stream.name in (options.only or [stream.name])]
    for case in options.cases:
        with ProcessPoolExecutor() as processes:
            measured = list(processes.map(partial(measure, case, options.close_read, options.seeds), streams))
        lines = []
        for name, labels in measured[0]:
            for row in zip(*(figures(each[name, labels]) for each in measured), strict=True):
                values = [value for _, value in row]
                cells = ["" if np.isnan(value) else f"{value:.3f}" for value in [*values, np.mean(values)]]
                lines.append([row[0][0], name, str(labels), *cells])
        heading = ["figure", "model", "labels", *(stream.name for stream in streams), "mean"]
        print(
            markdown(heading, sorted(lines, key=lambda line: line[0]), text_columns=2), end="\n\n", flush=True
        )


if __name__ == "__main__":
    main()
