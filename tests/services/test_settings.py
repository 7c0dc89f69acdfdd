"""Where settings come from, and how a mistake is reported."""

import os
import socket
import sys

import pytest

from altext.errors import AltextError
from altext_services.cli.app import app
from altext_services.options import Settings
from local_kafka.broker import free_port
from tests.harness import ROOT


@pytest.fixture
def resolve(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("ALTEXT_")]:
        monkeypatch.delenv(name)

    def settings(*flags, file="", **variables):
        (tmp_path / "c.yaml").write_text(file)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        _, bound, _ = app.parse_args(["run", "imdb", "--config", str(tmp_path / "c.yaml"), *flags])
        return bound.arguments["flags"].settings()

    return settings


def test_flags_overrule_variables_which_overrule_the_file(resolve):
    found = resolve(
        *("--budget", "0.1", "--no-shuffle"),
        file="budget: 0.5\nwarm-up: 3\nwindow: 77\nshuffle: true\nlimit:\n",
        ALTEXT_BUDGET="0.4",
        ALTEXT_WARM_UP="4",
        ALTEXT_WINDOW="",
        ALTEXT_CACHE="/anywhere",
    )
    assert (found.budget, found.warm_up, found.window, found.shuffle, found.limit) == (
        0.1,
        4,
        77,
        False,
        None,
    )
    assert (found.project, found.metrics_port, found.metrics_host) == ("altext", None, "127.0.0.1")


def test_classes_may_be_given_in_every_layer_and_stay_text(resolve):
    assert resolve(file="classes: [yes, no, 01]").classes == ("yes", "no", "01")
    assert resolve("--classes", "a, b").classes == ("a", "b")
    assert resolve("--classes", "a", "--classes", "b").classes == ("a", "b")
    assert resolve(ALTEXT_CLASSES="c,d").classes == ("c", "d")


def test_close_read_is_a_share_or_auto(resolve):
    assert resolve("--close-read", "0").for_learner().close_read == 0
    assert resolve("--close-read", "auto").fixed_share is resolve().fixed_share is None
    assert resolve().for_learner().close_read == 0.25


def test_the_example_file_is_valid(resolve):
    assert resolve(file=(ROOT / "configs/example.yaml").read_text()).for_learner().budget == 0.05


def test_the_docs_list_every_setting():
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ({"file": "budgit: 1"}, r"budgit in .*c.yaml is not a setting. Did you mean budget in"),
        ({"file": "window: many"}, r"window in .*c.yaml cannot be 'many'"),
        ({"file": "- a"}, "must hold lines such as"),
        ({"file": "a: ["}, "not valid YAML"),
        ({"ALTEXT_BUDGET": "nan"}, "ALTEXT_BUDGET cannot be 'nan'"),
        ({"ALTEXT_PROJEKT": "a"}, r"ALTEXT_PROJEKT is not a setting. Did you mean ALTEXT_PROJECT\?"),
        ({"ALTEXT_BUS": "localhost:9092"}, "needs kafka:// in front"),
        ({"ALTEXT_BUS": "kafka://localhost"}, "expected a folder or kafka://HOST:PORT"),
        ({"ALTEXT_PROJECT": "a/b"}, "letters, digits"),
        ({"ALTEXT_CLASSES": "a,a"}, "each given once"),
        ({"ALTEXT_CLOSE_READ": "25"}, "a share from 0 to 1, or 'auto'"),
    ],
)
def test_a_bad_setting_is_named_with_its_origin(resolve, layers, message):
    with pytest.raises(AltextError, match=message):
        resolve(**layers)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["simulate", "imdb", "--budget", "2"], "--budget cannot be '2'"),
        (["simulate", "imdb", "--close-read", "auto"], "cannot be auto"),
        (["simulate", "nowhere.csv"], "nowhere.csv is not a file"),
        (["learn", "--strategy", "best"], "There is no strategy 'best'"),
        (
            ["learn", "--config", ROOT / "configs/example.yaml", "--classes", "negative,neutral"],
            "class_descriptions has 'positive', which is not one of the classes (negative, neutral)",
        ),
        (["learn", "--nonsense"], "--nonsense"),
        (["status"], "There is no project in .altext"),
    ],
)
def test_a_mistake_ends_with_status_2_and_leaves_nothing_behind(altext, tmp_path, arguments, message):
    assert message in altext.refusal(*arguments)
    assert not (tmp_path / ".altext").exists()


def test_a_broker_that_never_answers_is_reported(altext):
    address = f"127.0.0.1:{free_port()}"
    message = altext.refusal("status", "--bus", f"kafka://{address}", "--broker-wait", "0")
    assert f"No Kafka broker answered at {address}" in message


def test_a_metrics_port_in_use_is_reported(altext):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot serve metrics" in altext.refusal("oracle", "--metrics-port", taken.getsockname()[1])


def test_help_lists_the_commands_without_loading_the_heavy_libraries(altext):
    script = "from altext_services.cli import main; main()"
    helped = altext.spawn(sys.executable, "-X", "importtime", "-c", script, "--help").ends()
    assert all(command in helped.stdout for command in ("demo", "run", "simulate", "produce", "status"))
    imported = {line.split("|")[-1].strip() for line in helped.stderr.splitlines()}
    assert "cyclopts" in imported
    assert not imported & {"numpy", "kafka", "sklearn", "ctranslate2"}


@pytest.mark.parametrize(
    "command", [["status"], ["produce", "imdb", "--limit", 1], ["oracle", "--exit-when-idle", 0.1]]
)
def test_only_the_learner_loads_the_numerical_libraries(altext, sqlite_project, command):
    done = altext.run(*command, *sqlite_project.flags, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"numpy", "numba"}
