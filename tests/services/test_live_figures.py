"""What `status` and the metrics say about a live stream, from paid labels alone."""

from prometheus_client.parser import text_string_to_metric_families

from local_kafka.broker import free_port
from tests.harness import ask, eventually, write_csv
from tests.reviews import labelled_reviews

SKIM = ("--close-read", 0)
OTHER = {"good": "bad", "bad": "good"}


def scrape(port):
    families = text_string_to_metric_families(ask(port, "/metrics")[1])
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_the_estimate_stability_and_a_drift_are_published_and_outlive_the_learner(altext, project, tmp_path):
    altext.run("run", write_csv(tmp_path / "a.csv", labelled_reviews(5000)), *SKIM, *project.flags)
    status = altext.json("status", *project.flags)
    assert (status["drifts"], status["stable"]) == (0, True)
    assert status["audits"] > 20
    assert 0.75 < status["accuracy_low"] < status["estimated_accuracy"] <= status["accuracy_high"]

    swapped = [(text, OTHER[label]) for text, label in labelled_reviews(2000, seed=1)]
    altext.run("run", write_csv(tmp_path / "b.csv", swapped), *SKIM, *project.flags)
    status = altext.json("status", *project.flags)
    assert status["drifts"] == 1

    port = free_port()
    altext.start("learn", *SKIM, *project.flags, "--metrics-port", port).says("ready")
    figures = eventually(lambda: (found := scrape(port)).get(("altext_drifts_total",)) and found)
    assert figures["altext_drifts_total",] == 1
    assert figures["altext_estimate_audits",] == status["audits"]
    assert figures["altext_estimated_accuracy_ratio", "low"] == status["accuracy_low"]


def test_slow_labelers_need_a_clock(altext):
    assert "--reviews-per-day" in altext.refusal("simulate", "imdb", "--working-hours", 4)
    slow = ("--reviews-per-day", 500, "--answers-per-hour", 2, "--working-hours", 4)
    assert 12 <= altext.json("simulate", "imdb", "--limit", 1000, *SKIM, *slow)["labels"] <= 16


def test_a_strategy_and_its_settings_come_from_the_config_file(altext, tmp_path):
    config = tmp_path / "split.yaml"
    config.write_text(
        "strategy: split\nbudget_manager: SplitBudgetManager\nbudget_manager_settings:\n  v: 0.2\n"
    )
    assert 20 < altext.json("simulate", "imdb", "--limit", 300, *SKIM, "--config", config)["labels"] <= 40
    config.write_text("strategy: split\nstrategy_settings:\n  colour: red\n")
    assert "no setting 'colour'" in altext.refusal("simulate", "imdb", "--config", config)
