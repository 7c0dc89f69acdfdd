"""The compose file, the Dockerfile and the files that they mount."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.harness import ROOT, ask
from tests.reviews import labelled_reviews

DOCKERFILE = [
    line.split(maxsplit=1) for line in (ROOT / "services/Dockerfile").read_text().splitlines() if line
]


def instructions(kind):
    return [argument for name, argument in DOCKERFILE if name == kind]


def test_the_stack_is_pinned_checked_and_on_loopback(compose_config):
    config = compose_config()
    own = {"producer", "learner", "oracle", "web"}
    assert set(config["services"]) == {"kafka", *own, "prometheus", "grafana"}
    (page,), environment = config["services"]["web"]["ports"], config["services"]["web"]["environment"]
    assert (str(page["target"]), environment["ALTEXT_TOKEN"]) == (environment["ALTEXT_PORT"], "")
    for service in config["services"].values():
        assert re.search(r":v?\d+\.\d+\.\d+", service.get("image") or instructions("FROM")[0])
        assert service["healthcheck"]["test"]
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        for mount in service.get("volumes", []):
            if mount["type"] == "bind":
                assert mount["read_only"]
                assert Path(mount["source"]).is_dir()
            else:
                assert mount["source"] in config["volumes"]
    assert instructions("USER") == ["1000"]
    assert not {"ports", "container_name"} & set(config["services"]["learner"]), "replicas would collide"
    kafka_version = config["services"]["kafka"]["image"].split(":")[1]
    assert f"<version>{kafka_version}</version>" in (ROOT / "services/local_kafka/pom.xml").read_text()


def test_the_pool_profile_asks_for_one_batch(compose_config, altext, sqlite_project):
    job = compose_config(COMPOSE_PROFILES="pool", POOL_BATCH="7")["services"]["pool"]
    sqlite_project.write("reviews", *({"text": text} for text, _ in labelled_reviews(30)))
    altext.run(*job["command"], *sqlite_project.flags)
    assert [query["reason"] for query in sqlite_project.read("queries")] == ["pool"] * 7


def test_grafana_is_pointed_at_the_dashboard_and_the_dashboard_at_prometheus(compose_config):
    grafana = compose_config()["services"]["grafana"]

    def on_host(path):
        (mount,) = [mount for mount in grafana["volumes"] if path.startswith(mount["target"])]
        return Path(path.replace(mount["target"], mount["source"], 1))

    def provisioned(kind, key):
        (file,) = on_host(f"/etc/grafana/provisioning/{kind}").iterdir()
        return yaml.safe_load(file.read_text())[key][0]

    home = on_host(grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert home.parent == on_host(provisioned("dashboards", "providers")["options"]["path"])
    datasource = provisioned("datasources", "datasources")
    assert datasource["url"] == "http://prometheus:9090"
    assert {panel["datasource"]["uid"] for panel in json.loads(home.read_text())["panels"]} == {
        datasource["uid"]
    }


def test_prometheus_accepts_its_configuration(program):
    check = [program("promtool"), "check", "config", ROOT / "configs/prometheus/prometheus.yml"]
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_dockerfiles_install_steps_give_a_working_command(altext, tmp_path):
    allowed = {line.strip("!/") for line in (ROOT / ".dockerignore").read_text().split() if line[0] == "!"}
    for copy in instructions("COPY"):
        *sources, target = copy.split()
        assert set(sources) <= allowed
        for source in sources:
            if (ROOT / source).is_dir():
                shutil.copytree(
                    ROOT / source, tmp_path / target, ignore=shutil.ignore_patterns("__pycache__")
                )
            else:
                shutil.copy(ROOT / source, tmp_path / target)
    altext.spawn(sys.executable, "-m", "venv", "clean").ends()
    (install,) = [shlex.split(step) for step in instructions("RUN") if step.startswith("pip ")]
    # Compiling every library to bytecode would take most of the time and prove nothing.
    altext.spawn(tmp_path / "clean/bin/pip", *install[1:], env={"PIP_COMPILE": "false"}).ends()
    for folder in ("altext", "services"):
        shutil.rmtree(tmp_path / folder)

    (entry_point,) = json.loads(instructions("ENTRYPOINT")[0])
    run = altext.spawn(tmp_path / "clean/bin" / entry_point, "run", "imdb", "--limit", 40, "--json").ends()
    assert json.loads(run.stdout)["reviews"] == 40
    assert "7-dual" in altext.spawn(tmp_path / "clean/bin" / entry_point, "study").ends().stdout
    page = altext.spawn(tmp_path / "clean/bin" / entry_point, "web", "--port", 0).says("is at")
    assert ask(re.search(r":(\d+)/", page.stderr)[1], "/pages/label.js")[0] == 200
    page.kill()
    shutil.rmtree(tmp_path / "clean")


def test_the_compiled_loops_are_kept_in_the_learners_volume(altext, tmp_path):
    variables = dict(pair.split("=") for pair in instructions("ENV")[0].split())
    (volume,) = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["learner"]["volumes"]
    inside = Path(variables["NUMBA_CACHE_DIR"]).relative_to(volume.split(":")[1])
    env = {"NUMBA_CACHE_DIR": str(tmp_path / inside)}
    altext.spawn(sys.executable, "-c", "import altext.text.grams", env=env).ends()
    assert list((tmp_path / inside).rglob("grams.extract*.nbi"))


def test_each_alert_fires_on_its_fault_and_not_on_a_healthy_project(altext, program):
    cases = Path(__file__).with_name("alerts.test.yml")
    altext.spawn(program("promtool"), "test", "rules", cases).ends()
    alerts = re.findall(r"alert: (\w+)", (ROOT / "configs/prometheus/alerts.yml").read_text())
    assert set(re.findall(r'alertname="(\w+)"', cases.read_text())) == set(alerts)
