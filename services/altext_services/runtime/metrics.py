"""What Prometheus can see of each service. The demo's live figures come from here too."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    ProcessCollector,
    disable_created_metrics,
    make_wsgi_app,
    start_http_server,
)

from altext.errors import AltextError
from altext_services.options import MetricsOptions
from altext_services.runtime import health


@contextmanager
def serving_metrics(options: MetricsOptions) -> Iterator[CollectorRegistry]:
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    ready = Gauge("altext_ready", "1 while /readyz succeeds.", registry=registry)
    ready.set_function(lambda: not health.unready())
    if options.metrics_port is None:
        yield registry
        return
    try:
        server, _ = start_http_server(options.metrics_port, options.metrics_host, registry)
    except OSError as error:
        raise AltextError(
            f"Cannot serve metrics on {options.metrics_host}:{options.metrics_port}: {error.strerror}. "
            "Choose another --metrics-port or --metrics-host."
        ) from None
    server.set_app(health.with_pages(make_wsgi_app(registry)))
    with server:
        try:
            yield registry
        finally:
            server.shutdown()


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"altext_{name}_total", meaning, labels, registry=self._registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"altext_{name}", meaning, labels, registry=self._registry)


class ProducerMetrics(Metrics):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.reviews = self._counter("produced_reviews", "Reviews that the producer has committed.")


class OracleMetrics(Metrics):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.answers = self._counter(
            "oracle_answers", "Queries that the simulated oracle answered or skipped."
        )
        self.accuracy = self._gauge("accuracy_ratio", "Share of all predictions that match the file's label.")
        self.recent_accuracy = self._gauge("recent_accuracy_ratio", "The same, over the latest 1,000.")
        self.accuracy.set(float("nan"))
        self.recent_accuracy.set(float("nan"))
