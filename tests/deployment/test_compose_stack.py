"""The compose file's own commands and environments, run as processes. Only hosts, ports and paths differ."""

import json
import math
import re
import signal
import sys
import urllib.parse
import urllib.request

import yaml

from local_kafka.broker import free_port, is_listening, running_broker
from tests.harness import ROOT, eventually, write_csv
from tests.reviews import labelled_reviews

SERVICES = ("learner", "oracle", "producer")
DASHBOARD = json.loads((ROOT / "configs/grafana/dashboards/altext.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]


def on_loopback(environment, ports):
    def move(address):
        return f"127.0.0.1:{ports[address[1]]}"

    return {
        name: re.sub(rf"[\w.]*:({'|'.join(ports)})\b", move, value) for name, value in environment.items()
    }


def broker_settings(environment):
    """As the Kafka image translates its variables."""
    prefixed = {name: value for name, value in environment.items() if name.startswith("KAFKA_")}
    return {name.removeprefix("KAFKA_").lower().replace("_", "."): value for name, value in prefixed.items()}


def start_prometheus(altext, program, services, metrics_ports):
    config = yaml.safe_load((ROOT / "configs/prometheus/prometheus.yml").read_text())
    for job in config["scrape_configs"]:
        (discovery,) = job.pop("dns_sd_configs")
        (name,) = discovery["names"]
        assert str(discovery["port"]) == services[name]["environment"]["ALTEXT_METRICS_PORT"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{metrics_ports[name]}"]}]
    (altext.folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    port = free_port()
    listen = f"--web.listen-address=127.0.0.1:{port}"
    prometheus = altext.spawn(program, "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", listen)
    prometheus.says("ready to receive web requests")

    def values(query):
        url = f"http://127.0.0.1:{port}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        with urllib.request.urlopen(url) as response:
            found = [float(series["value"][1]) for series in json.load(response)["data"]["result"]]
        return [value for value in found if math.isfinite(value)]

    return values


def test_the_stack_learns_a_users_file_and_fills_the_dashboard(
    altext, compose_config, program, java, tmp_path
):
    prometheus, promtool = program("prometheus"), program("promtool")
    write_csv(tmp_path / "my reviews.csv", labelled_reviews(20_000))
    services = compose_config(SOURCE="my reviews.csv", PROJECT="mine")["services"]
    kafka_ports = {port: free_port() for port in ("19092", "9092", "9093")}
    metrics_ports = {name: free_port() for name in SERVICES}

    def environment(name):
        metrics = {"ALTEXT_METRICS_HOST": "127.0.0.1", "ALTEXT_METRICS_PORT": str(metrics_ports[name])}
        return on_loopback(services[name]["environment"], kafka_ports) | metrics

    def start(name):
        return altext.start(*services[name]["command"], env=environment(name))

    def is_healthy(name):
        _, _, *arguments = services[name]["healthcheck"]["test"]
        return altext.spawn(sys.executable, *arguments, env=environment(name)).process.wait() == 0

    # These two start before their broker, and wait for it.
    running = [start("learner"), start("oracle").says("Waiting for Kafka")]
    assert is_listening(metrics_ports["oracle"])
    assert not is_healthy("oracle")
    values = start_prometheus(altext, prometheus, services, metrics_ports)
    settings = broker_settings(on_loopback(services["kafka"]["environment"], kafka_ports))
    with running_broker(tmp_path / "kafka", kafka_ports["19092"], settings):
        running[0].says("is ready")
        running.append(start("producer"))
        assert eventually(lambda: values("altext_recent_accuracy_ratio > 0.8 and on() altext_labels > 15"))
        for query in QUERIES:
            assert eventually(lambda: values(query), 30), query  # noqa: B023
        for name in SERVICES:
            assert is_healthy(name)
            urllib.request.urlretrieve(f"http://127.0.0.1:{metrics_ports[name]}", tmp_path / "scrape")
            altext.spawn("sh", "-c", '"$0" check metrics < scrape', promtool).ends()
        for service in reversed(running):
            service.stop(signal.SIGTERM)

        from_the_host = f"kafka://127.0.0.1:{kafka_ports['9092']}"
        status = altext.json("status", "--bus", from_the_host, "--project", "mine")
    assert 15 < status["labels"] <= status["queries"] <= 10 + 0.1 * status["predictions"]
