"""/healthz and /readyz. The Compose test reads them while a broker is down."""

from altext_services.bus.contract import BusError
from altext_services.options import MetricsOptions
from altext_services.runtime import health
from altext_services.runtime.metrics import serving_metrics
from local_kafka.broker import free_port
from tests.harness import ask


def test_the_pages_follow_a_service_through_its_life(monkeypatch):
    port = free_port()

    def pages():
        (alive, _), (ready, why) = ask(port, "/healthz"), ask(port, "/readyz")
        assert f"\naltext_ready {float(ready == 200)}" in ask(port, "/metrics")[1]
        return alive, ready, why.strip()

    with serving_metrics(MetricsOptions(metrics_port=port)):
        assert pages()[:2] == (200, 503)
        with health.watching("learner"):
            assert pages() == (200, 503, "The learner is starting.")
            health.beat()
            assert pages() == (200, 200, "ok")
            health.interrupted(BusError("no broker"))
            assert pages() == (200, 503, "The learner was interrupted: no broker.")
            monkeypatch.setattr(health, "HUNG_SECONDS", 0)
            health.beat()
            assert pages() == (503, 503, "The learner has done nothing for 0 seconds.")
        assert pages()[:2] == (200, 503)
