"""altext as a contender: python -m benchmarks.ours NAME TRIAL.json OUTCOME.json"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from altext.labels.state import ProjectState
from altext.settings import DEFAULT_MODEL, LearnerSettings
from altext.simulation.replay import simulate
from altext.sources import Row
from altext.stream.learner import Decisions
from altext.stream.parameters import StreamParameters
from altext.text.close import VectorCache
from altext.text.encoder import TextEncoder
from altext.text.model import TextModel, load_text_model
from benchmarks.trial import WARM_UP, Outcome, Trial, save


@dataclass(frozen=True)
class Setup:
    close_read: float
    strategy: str = "default"
    labels: float = 1.0
    """The share of the stream's label cap that it may use."""
    names: bool = False


SHARES = (0, 0.25, 1)
OURS = {
    **{f"altext {share}": Setup(share) for share in (0, 0.05, 0.25, 1)},
    **{f"altext {share}, random": Setup(share, strategy="random") for share in SHARES},
    "altext 0.25, half the labels": Setup(0.25, labels=0.5),
    **{f"altext {share}, names": Setup(share, names=True) for share in SHARES},
}


@cache
def text_model() -> TextModel:
    return load_text_model(DEFAULT_MODEL)


def replay(
    settings: LearnerSettings,
    trial: Trial,
    vectors: VectorCache | None = None,
    parameters: StreamParameters | None = None,
    state: ProjectState | None = None,
) -> Outcome:
    outcome = Outcome()

    def note(rows: Sequence[Row], decisions: Decisions) -> None:
        asked = {ask.row for ask in decisions.asks}
        outcome.predicted += decisions.labels
        outcome.confidence += decisions.probabilities.max(axis=1, initial=0).tolist()
        outcome.queried += [row in asked for row in range(len(rows))]

    rows = [Row("", text, label) for text, label in zip(trial.texts, trial.answers, strict=True)]
    encoder = TextEncoder(text_model(), vectors)
    report = simulate(
        encoder, settings, rows, label_delay=trial.delay, on_batch=note, parameters=parameters, state=state
    )
    outcome.cpu_seconds = report.reviews / report.reviews_per_cpu_second
    return outcome


def run(name: str, trial: Trial, vectors: VectorCache | None = None) -> Outcome:
    setup = OURS[name]
    settings = LearnerSettings(
        budget=trial.budget * setup.labels,
        warm_up=int(WARM_UP * setup.labels),
        close_read=setup.close_read,
        strategy=setup.strategy,
        classes=tuple(trial.classes) if setup.names else (),
        seed=trial.seed,
    )
    return replay(settings, trial, vectors)


if __name__ == "__main__":
    name, trial_file, outcome_file = sys.argv[1:]
    save(run(name, Trial(**json.loads(Path(trial_file).read_bytes()))), Path(outcome_file))
