"""The compose file's own commands and environments, run as processes. Only hosts, ports and paths differ."""

import json
import math
import re
import shutil
import signal
import sys
import urllib.parse
import urllib.request

import yaml

from chaos.audit import breaches
from chaos.log import read_log
from local_kafka.broker import free_port, running_broker
from tests.harness import ROOT, ask, eventually, write_csv
from tests.reviews import labelled_reviews
from tests.web.serving import Server

# As after --scale learner=2.
CONTAINERS = ("learner-1", "learner-2", "oracle-1", "producer-1", "web-1")
# Generous, since the dashboard's accuracy estimate only begins after about 90 labels.
BUDGET = 0.4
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
        ports = [port for container, port in metrics_ports.items() if container.startswith(name)]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
    for rules in config["rule_files"]:
        shutil.copy(ROOT / "configs/prometheus" / rules, altext.folder)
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


def test_the_stack_learns_a_file_fills_the_dashboard_and_outlasts_a_broker_crash(
    altext, compose_config, program, java, tmp_path
):
    prometheus, promtool = program("prometheus"), program("promtool")
    write_csv(tmp_path / "my reviews.csv", labelled_reviews(20_000))
    services = compose_config(SOURCE="my reviews.csv", PROJECT="mine", BUDGET=str(BUDGET))["services"]
    kafka_ports = {port: free_port() for port in ("19092", "9092", "9093")}
    metrics_ports, page_port = {name: free_port() for name in CONTAINERS}, free_port()

    def service(name):
        return services[name.split("-")[0]]

    def environment(name):
        metrics = {"ALTEXT_METRICS_HOST": "127.0.0.1", "ALTEXT_METRICS_PORT": str(metrics_ports[name])}
        # Two learners that read closely would starve a small machine.
        own = {"ALTEXT_CLOSE_READ": "0.05", "ALTEXT_PORT": str(page_port)}
        # The panels about annotators need several.
        own |= {"ALTEXT_ANNOTATORS": "2", "ALTEXT_VOTES": "2"}
        return on_loopback(service(name)["environment"], kafka_ports) | metrics | own

    def start(name):
        return altext.start(*service(name)["command"], env=environment(name))

    def is_healthy(name):
        _, _, *arguments = service(name)["healthcheck"]["test"]
        return altext.spawn(sys.executable, *arguments, env=environment(name)).process.wait() == 0

    def statuses(path):
        return {ask(port, path)[0] for port in metrics_ports.values()}

    # These start before their broker, and wait for it.
    running = [*map(start, ("learner-1", "learner-2", "web-1")), start("oracle-1").says("Waiting for Kafka")]
    assert ask(metrics_ports["oracle-1"], "/healthz")[0] == 200
    assert not is_healthy("oracle-1")
    values = start_prometheus(altext, prometheus, services, metrics_ports)
    settings = broker_settings(on_loopback(services["kafka"]["environment"], kafka_ports))
    with running_broker(tmp_path / "kafka", kafka_ports["19092"], settings) as broker:
        for learner in running[:2]:
            learner.says("is ready")
        running.append(start("producer-1"))
        assert eventually(lambda: values("altext_recent_accuracy_ratio > 0.8 and on() altext_labels > 15"))
        assert eventually(lambda: values('count(rate(altext_reviews_total{job="learner"}[10s]) > 0) == 2'))
        assert eventually(lambda: values("altext_estimate_audits > 0"))
        for query in QUERIES:
            print(query)
            assert eventually(lambda: values(query))  # noqa: B023
        for name in CONTAINERS:
            assert eventually(lambda: is_healthy(name))  # noqa: B023
            urllib.request.urlretrieve(f"http://127.0.0.1:{metrics_ports[name]}", tmp_path / "scrape")
            altext.spawn("sh", "-c", '"$0" check metrics < scrape', promtool).ends()
        page = altext.enter_context(Server(running[2]))
        assert page.get("project").status_code == 401
        page.headers["Authorization"] = f"Bearer {page.link.partition('#token=')[2]}"
        assert page.read("dashboard")["accuracy"]["audits"] > 0

        # The learners and the oracle are idle after the crash, and must still notice it.
        broker.kill()
        for each in running:
            each.says("was interrupted")
        assert (statuses("/readyz"), statuses("/healthz")) == ({503}, {200})
        assert eventually(lambda: values('ALERTS{alertname="AltextLearnerDown"}'))
        skip = {"labels": [{"text": "Sent while the broker was away", "skip": True}]}
        assert page.post("labels", json=skip).status_code == 503
        broker.start()
        eventually(lambda: statuses("/readyz") == {200})
        page.call("labels", **skip)
        running.pop().stop(signal.SIGTERM)

        from_the_host = f"kafka://127.0.0.1:{kafka_ports['9092']}"
        eventually(lambda: not breaches(read_log(from_the_host, "mine"), [], 10, BUDGET), 120)
        for each in running:
            each.stop(signal.SIGTERM)
        status = altext.json("status", "--bus", from_the_host, "--project", "mine")
        broker.kill()
    assert 15 < status["labels"] == status["queries"] <= 10 + BUDGET * status["predictions"]
