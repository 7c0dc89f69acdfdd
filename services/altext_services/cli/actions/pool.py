"""The pool job."""

from contextlib import closing

from altext.pool import make_strategy
from altext.pool.ending import Ending
from altext_services.bus import open_bus
from altext_services.cli.flags import PoolFlags
from altext_services.cli.startup import Stop, all_cores
from altext_services.cli.terminal import progress_bars, start_logging
from altext_services.project.encoders import EncoderLoader
from altext_services.workers.pool.job import PoolJob

REASONS = {
    "dry": "Every review in the pool has been asked about.",
    "idle": "No more answers came.",
    "labels": "The labels have been spent.",
    "kappa": "The predictions are stable.",
    "change": "The predictions have ceased to change.",
    "uncertainty": "The model is sure enough.",
}


def pool(flags: PoolFlags) -> None:
    settings, stop = flags.settings(broker_wait=flags.broker_wait), Stop()
    # Mistakes show before the bus is waited for.
    make_strategy(settings.pool_strategy, settings.seed, settings.pool_strategy_settings)
    Ending(settings.stop_when, settings.seed)
    start_logging()
    with (
        closing(open_bus(settings, stop, create=False)) as bus,
        progress_bars() as show,
        EncoderLoader(all_cores(), show) as encoders,
    ):
        report = PoolJob(bus, encoders.cached, settings, stop, show).run()
    if flags.as_json:
        print(report.model_dump_json())
        return
    votes = f" and for {report.further_votes:,} further votes" if report.further_votes else ""
    rounds = f" in {report.rounds:,} rounds" if report.rounds > 1 else ""
    print(f"Asked about {report.queries:,} reviews{votes}{rounds}. {REASONS.get(report.stopped, '')}".strip())
