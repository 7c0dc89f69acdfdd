"""The pool command."""

from contextlib import closing
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from pydantic import Field

from altext.messages import MAX_VOTES
from altext_services import options
from altext_services.cli.flags import LearnerFlags, ReadingFlags, ReportFlags

HIDDEN = Parameter(show=False)
REASONS = {
    "dry": "Every review in the pool has been asked about.",
    "idle": "No more answers came.",
    "labels": "The labels have been spent.",
    "kappa": "The predictions are stable.",
    "change": "The predictions have ceased to change.",
    "uncertainty": "The model is sure enough.",
}


class PoolFlags(ReportFlags, options.IdleOptions, options.PoolOptions, LearnerFlags, ReadingFlags):
    pool_strategy: Annotated[str, Parameter(name=["--strategy", "--pool-strategy"])] = "default"
    """default, random, least-confidence, margin, entropy, probabilistic, committee-vote-entropy,
    committee-mean-entropy, committee-kl, dual, core-set, badge, typiclust, or package.module:Class."""
    exit_when_idle: float | None = Field(default=None, gt=0)
    """Give up the remaining rounds after this many seconds without an answer."""
    close_read: float | Literal["auto"] | None = None  # type: ignore[assignment]
    """Share of reviews that the transformer reads for the stopping rules' model. Picking gains nothing
    from it, so by default it is 0."""
    votes: int = Field(default=1, ge=1, le=MAX_VOTES)
    """How many annotators are asked about each review."""
    expire_after: float = Field(default=86_400, gt=0, le=1e9)
    """Seconds after which a request for a further vote lapses. A batch itself never does."""
    pool_strategy_settings: Annotated[dict[str, Any], HIDDEN] = Field(default_factory=dict)
    # These govern the stream alone.
    strategy: Annotated[str, Parameter(parse=False)] = "default"
    budget: Annotated[float, Parameter(parse=False)] = 0.1
    warm_up: Annotated[int, Parameter(parse=False)] = 10
    budget_manager: Annotated[str | None, Parameter(parse=False)] = None
    max_pending: Annotated[int, Parameter(parse=False)] = 200
    stop_when_stable: Annotated[bool, Parameter(parse=False)] = False


def pool(*, flags: PoolFlags | None = None) -> None:
    from altext.pool import make_strategy
    from altext.pool.ending import Ending
    from altext_services.bus import open_bus
    from altext_services.cli.startup import Stop, all_cores, load_model
    from altext_services.cli.terminal import progress_bars, start_logging
    from altext_services.project.current_model import remembered_settings
    from altext_services.project.vector_cache import shared_vectors
    from altext_services.workers.pool.job import PoolJob

    flags = flags or PoolFlags()
    settings, stop = flags.settings(broker_wait=flags.broker_wait), Stop()
    # Mistakes show before the bus is waited for.
    make_strategy(settings.pool_strategy, settings.seed, settings.pool_strategy_settings)
    Ending(settings.stop_when, settings.seed)
    start_logging()
    with closing(open_bus(settings, stop, create=False)) as bus:
        # The model is the learner's, but the time that a job spends on close reading is its own affair.
        settings = flags.settings(**remembered_settings(bus) | {"close_read": None})
        model = load_model(settings, all_cores())
        with (
            closing(shared_vectors(model)) as vectors,
            progress_bars() as show,
        ):
            report = PoolJob(bus, model, settings, stop, vectors, show).run()
    if flags.as_json:
        print(report.model_dump_json())
        return
    votes = f" and for {report.further_votes:,} further votes" if report.further_votes else ""
    rounds = f" in {report.rounds:,} rounds" if report.rounds > 1 else ""
    print(f"Asked about {report.queries:,} reviews{votes}{rounds}. {REASONS.get(report.stopped, '')}".strip())
