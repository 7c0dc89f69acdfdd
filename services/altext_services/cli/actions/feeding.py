"""The services that feed a learner. They start without the numerical libraries."""

from altext_services.cli.actions.sources import announce, open_source, sum_up
from altext_services.cli.flags import OracleFlags, ProduceFlags
from altext_services.cli.startup import service
from altext_services.workers import admission
from altext_services.workers.oracle import answer


def produce(source: str, flags: ProduceFlags) -> None:
    settings = flags.settings()
    with service(settings) as (registry, stop):
        rows, seeds = open_source(source, settings, follow=True)
        announce(rows, seeds)
        admission.produce(rows, seeds, settings, registry, stop.on_signals())
        sum_up(rows)


def oracle(flags: OracleFlags) -> None:
    settings = flags.settings()
    with service(settings) as (registry, stop):
        answer(settings, registry, stop.on_signals(), score=settings.metrics_port is not None)
