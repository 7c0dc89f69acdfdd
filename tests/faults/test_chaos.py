"""A short `make chaos`, and proof that its audit can fail."""

import copy

import pytest

from chaos.audit import breaches, final_accuracy
from chaos.log import Entry
from chaos.trial import FaultTrial, Plan


def test_the_promises_hold_on_sqlite(tmp_path):
    plan = Plan(faults=8, reviews=2000, seed=1, longest_freeze=1)
    with FaultTrial(str(tmp_path / "bus"), "chaos", tmp_path / "run", plan) as trial:
        outcome = trial.run()
    assert outcome.breaches == []
    assert {"SIGKILL to learner", "SIGKILL to producer", "SIGKILL to oracle"} <= set(outcome.faults)
    assert len(outcome.log["predictions"]) == 2000
    assert final_accuracy(outcome.log) > 0.7


def test_the_promises_hold_for_replicas_on_kafka(broker, program, tmp_path):
    program("kcat")
    plan = Plan(faults=6, reviews=2000, seed=1, longest_freeze=8)
    with FaultTrial(f"kafka://{broker}", "chaos", tmp_path / "run", plan, learners=2) as trial:
        outcome = trial.run()
    assert outcome.breaches == []
    assert "SIGKILL to learner" in outcome.faults
    assert len(outcome.log["predictions"]) == 2000


def test_the_audit_catches_a_learner_that_stores_its_position_late(tmp_path):
    plan = Plan(faults=3, reviews=600, seed=1, longest_freeze=1, broken=True)
    with FaultTrial(str(tmp_path / "bus"), "chaos", tmp_path / "run", plan) as trial:
        assert any("has 2 predictions or rejects" in breach for breach in trial.run().breaches)


def prediction(number, queried):
    return {"id": f"r{number}", "queried": queried}


SOUND = {
    "reviews": [{"id": "r0"}, {"id": "r1"}, {"id": "r2"}, None],
    "predictions": [prediction(0, True), prediction(1, False), prediction(2, True)],
    "queries": [{"id": "a", "review": "r0", "text": "A"}, {"id": "b", "review": "r2", "text": "B"}],
    "labels": [
        {"id": "a", "annotator": "oracle"},
        {"id": "b", "annotator": "oracle"},
        {"text": "Seed"},
        None,
    ],
    "rejects": [{"topic": f"p.{topic}", "partition": 0, "offset": 3} for topic in ("reviews", "labels")],
}


def vote(number):
    return {"id": "a", "review": "r0", "text": "A", "reason": "vote", "votes": number}


def audit(values, warm_up):
    log = {topic: [Entry(0, *each) for each in enumerate(records)] for topic, records in values.items()}
    return breaches(log, ["Seed"], warm_up, 0.4)


def test_a_further_vote_may_be_asked_for_once():
    queries = [*SOUND["queries"], vote(2), vote(3)]
    assert audit(SOUND | {"queries": queries}, 5) == []
    (breach,) = audit(SOUND | {"queries": [*queries, vote(3)]}, 5)
    assert "Vote 3 on a was asked for twice" in breach


def ask_again(log, at):
    """Every label here was written at time 0."""
    log["queries"][0].update(expires=10)
    log["queries"][1].update(id="a", text="A", time=at)
    log["labels"][1].update(id="a", annotator="ann")


@pytest.mark.parametrize(
    ("flaw", "words"),
    [
        (lambda log: None, None),
        (lambda log: log["reviews"].append({"id": "r3"}), "r3 has 0 predictions"),
        (lambda log: log["reviews"].append({"id": "r1"}), "r1 is on the log 2 times"),
        (lambda log: log["rejects"].append(log["rejects"][0]), "0-3 has 2 predictions or rejects"),
        (lambda log: log["rejects"].pop(), "rejected labels are not the broken ones"),
        (lambda log: log["labels"][2].update(text="Other"), "label of 'Seed' is missing"),
        (lambda log: log["labels"].append(log["labels"][0]), "answered 2 times"),
        (lambda log: log["queries"][1].update(text=" a"), "'a' was asked about again"),
        (lambda log: log["labels"].__setitem__(1, {"text": "Other"}), "b has no answer"),
        (lambda log: log["queries"].append(vote(2)), "ran 1.8 ahead of the budget"),
        (lambda log: log["queries"][1].update(votes=2), "ran 1.8 ahead of the budget"),
        (lambda log: log["queries"][1].update(text="seed", time=100), "'seed' was asked about when it had"),
        (lambda log: ask_again(log, at=9), "before its query had expired"),
        (lambda log: ask_again(log, at=10), None),
        (lambda log: ask_again(log, at=100), "when it had a label"),
        (lambda log: log["predictions"][1].update(queried=True), "not those that the predictions announce"),
        # The total is within the cap; only the second moment is not.
        (lambda log: log["predictions"].insert(1, log["predictions"].pop()), "ran 1.2 ahead of the budget"),
    ],
)
def test_the_audit_names_each_kind_of_breach(flaw, words):
    values = copy.deepcopy(SOUND)
    flaw(values)
    assert [words in breach for breach in audit(values, 1)] == ([True] if words else [])
