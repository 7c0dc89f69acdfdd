"""Several annotators through the services, judged by the log, the metrics and the exports."""

import json
import math
import signal
from collections import Counter, defaultdict
from contextlib import closing

import pytest
from prometheus_client import CollectorRegistry
from pydantic import BaseModel

from altext.labels.tally import Annotator, Crowd
from altext_services.bus.contract import Topic
from altext_services.cli.app import app
from altext_services.cli.terminal import print_result
from altext_services.project.checkpoints import change_scheme
from altext_services.runtime.metrics import OracleMetrics
from altext_services.workers.answer_key import AnswerKey
from altext_services.workers.learner.metrics import MOST_ANNOTATORS, CrowdMetrics
from altext_services.workers.oracle import RunningAccuracy
from local_kafka.broker import free_port
from tests.harness import ask, eventually, write_csv
from tests.reviews import labelled_reviews

LEARNER = ("--close-read", 0, "--budget", 0.3)
TEAM = ("--label-noise", "0,0.05,0.05,0.45")


def check_votes(project):
    """No vote is asked for or given twice, and all are within the cap. Returns the votes by query."""
    queries, votes = project.read("queries"), defaultdict(dict)
    asked = Counter((each["id"], each.get("votes", 1)) for each in queries)
    assert set(asked.values()) == {1}
    assert sum(each["reason"] == "vote" for each in queries) > 10
    assert len(queries) <= 10 + 0.3 * len(project.read("predictions"))
    for word in project.read("labels"):
        assert word["annotator"] not in votes[word["id"]]
        votes[word["id"]][word["annotator"]] = word["label"]
    assert all((key, len(given)) in asked for key, given in votes.items())
    return votes


def test_votes_are_bought_across_a_restart_and_reach_status_and_the_export(altext, sqlite_project, tmp_path):
    project, rows = sqlite_project, labelled_reviews(1500)
    run = ("run", write_csv(tmp_path / "a.csv", rows), *LEARNER, *TEAM, *project.flags)
    first = altext.start(*run, "--rate", 100)
    eventually(lambda: any(each["reason"] == "vote" for each in project.read("queries")))
    first.kill()
    report = altext.json(*run)
    votes = check_votes(project)
    assert report["labels"] == len(votes) < report["votes"] == len(project.read("labels"))

    status = altext.json("status", *project.flags)
    assert min(status["annotators"], key=lambda each: each["accuracy"] or 1)["name"] == "oracle-4"
    assert (status["votes"], 0 < status["agreement"] < 1) == (report["votes"], True)

    table = altext.run("status", *project.flags).stdout.splitlines()[-5:]
    assert table[0].split() == ["annotators", "answers", "compared", "accuracy"]
    assert [line.split()[0] for line in table[1:]] == [each["name"] for each in status["annotators"]]

    altext.run("export", "labels", out := tmp_path / "labels.jsonl", *project.flags)
    exported = [json.loads(line) for line in out.read_text().splitlines()]
    ids = {each["text"]: each["id"] for each in project.read("queries")}
    assert {ids[row["text"]]: row["votes"] for row in exported} == votes
    for row in exported:
        cast = list(row["votes"].values())
        assert row["agreement"] == pytest.approx(cast.count(row["label"]) / len(cast), abs=1e-6) != 0
    assert len(set(rows) & {(row["text"], row["label"]) for row in exported}) > 0.9 * len(exported)


def test_replicas_share_out_the_further_votes_and_show_the_same_estimates(altext, kafka_project, tmp_path):
    project, ports = kafka_project, [free_port(), free_port()]
    learners = [altext.start("learn", *LEARNER, "--metrics-port", port, *project.flags) for port in ports]
    oracle = altext.start("oracle", *TEAM, "--delay", "0,0.3", *project.flags)
    for learner in learners:
        learner.says("is ready")
    source = write_csv(tmp_path / "a.csv", labelled_reviews(20_000))
    producer = altext.start("produce", source, "--rate", 100, *project.flags)

    def lines(start):
        pages = [ask(port, "/metrics")[1].splitlines() for port in ports]
        return [sorted(line for line in page if line.startswith(start)) for page in pages]

    eventually(
        lambda: all(float(line.split()[1]) > 5 for (line,) in lines('altext_queries_total{reason="vote"'))
    )
    producer.stop(signal.SIGTERM)
    project.holds("predictions", len(project.read("reviews")))
    eventually(lambda: lines("altext_votes ") == [[f"altext_votes {len(project.read('queries'))}.0"]] * 2)
    one, other = lines("altext_annotator_accuracy_ratio")
    assert (one, len(one)) == (other, 4)
    for service in (*learners, oracle):
        service.stop(signal.SIGTERM)
    check_votes(project)


def test_a_name_cannot_steer_the_terminal_and_a_crowd_is_cut_short(capsys):
    class Result(BaseModel):
        annotators: list[dict]

    names = ["\x1b[2J\nlabels 99", *map(str, range(99))]
    print_result(Result(annotators=[{"name": name, "accuracy": None} for name in names]), as_json=False)
    _, _, first, *others, last = capsys.readouterr().out.splitlines()
    assert (first.split(maxsplit=2), len(others)) == (["'\\x1b[2J\\nlabels", "99'", "-"], 19)
    assert last == "and 80 more, which --json lists"


def test_only_the_busiest_annotators_have_series():
    metrics = CrowdMetrics(registry := CollectorRegistry())
    for first in (0, 1000):
        names = [str(number) for number in range(first, first + 100)]
        metrics.show(Crowd([Annotator(name, 1, 0, None) for name in names], 100, 0, None, None))
    samples = [sample for family in registry.collect() for sample in family.samples if sample.labels]
    assert [sample.labels["annotator"] for sample in samples] == names[:MOST_ANNOTATORS] * 2
    assert math.isnan(registry.get_sample_value("altext_annotator_accuracy_ratio", {"annotator": "1000"}))


@pytest.mark.parametrize(
    ("flags", "noises", "delays"),
    [
        (("--seed", "1"), [0], [0]),
        (("--label-noise", "0.1", "--delay", "2"), [0.1], [2]),
        (("--label-noise", "0,0.2", "--annotators", "3"), [0, 0.1, 0.2], [0, 0, 0]),
        (("--delay", "1,5,2", "--label-noise", "0.1"), [0.1] * 3, [1, 5, 2]),
    ],
)
def test_the_flags_describe_the_team(flags, noises, delays):
    settings = app.parse_args(["oracle", *flags])[1].arguments["flags"].settings()
    team = settings.oracle_annotators()
    assert ([each.noise for each in team], [each.delay for each in team]) == (noises, delays)
    assert settings.answers_are_delayed == any(delays)


def test_the_oracle_scores_a_renamed_class_as_the_same_class(sqlite_project):
    project, metrics = sqlite_project, OracleMetrics(registry := CollectorRegistry())
    made = {"a": "poor", "b": "bad", "c": "good", "d": None}
    project.write("truth", *({"id": key, "label": "bad"} for key in made))
    rest = {"probabilities": {}, "queried": False, "meta": None}
    project.write("predictions", *({"id": key, "label": label} | rest for key, label in made.items()))
    change_scheme(project.bus, lambda scheme: scheme.renaming("bad", "poor", ["good", "bad"]))
    with closing(AnswerKey(project.bus)) as key:
        assert RunningAccuracy(project.bus, project.reader(Topic.PREDICTIONS), key, metrics).follow()
    assert registry.get_sample_value("altext_accuracy_ratio") == 0.5
