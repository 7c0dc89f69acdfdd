"""One run of the services under faults, and what the audit makes of it."""

import csv
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from altext.sources import read_source
from altext_services.options import BusOptions
from chaos import audit
from chaos.log import Log, read_log
from chaos.outsider import Outsider
from chaos.pace import Pace
from chaos.processes import ALTEXT, Service, wait_until

WARM_UP, BUDGET = 10, 0.1
LEARNING = ("--close-read=0", f"--warm-up={WARM_UP}", f"--budget={BUDGET}")
# The longest outlasts Kafka's session and transaction timeouts, and the wait for SQLite's lock.
FREEZES = (0.3, 1, 3, 8, 23)
SHARE_OF_FAULTS_AT_START = 0.15
# A multiple of four, so that a repeat goes to the partition of its original, whoever holds that by then.
REPEAT_DISTANCE = 40
OUTSIDERS_LABELS = 100


@dataclass(frozen=True)
class Plan:
    faults: int = 100
    reviews: int = 25_000
    seed: int = 0
    longest_freeze: float = max(FREEZES)
    broken: bool = False


@dataclass
class FaultOutcome:
    faults: Counter[str] = field(default_factory=Counter)
    log: Log = field(default_factory=dict)
    breaches: list[str] = field(default_factory=list)


class FaultTrial(ExitStack):
    def __init__(self, bus: str, project: str, folder: Path, plan: Plan, learners: int = 1) -> None:
        super().__init__()
        self._options, self._plan = BusOptions(bus=bus, project=project), plan
        self._rng = random.Random(plan.seed)
        self._pace = Pace(plan.reviews - OUTSIDERS_LABELS, plan.faults)
        folder.mkdir(parents=True)
        rows = [(row.text, str(row.label)) for row in read_source("imdb", seed=plan.seed)]
        self._outsider = Outsider(self._options, rows[-OUTSIDERS_LABELS:])
        source = _write_with_repeats(
            folder / "reviews.csv", rows[: min(plan.reviews, len(rows) - OUTSIDERS_LABELS)]
        )
        where = (f"--bus={bus}", f"--project={project}")
        learn = (
            *((sys.executable, "-m", "chaos.broken") if plan.broken else ALTEXT),
            "learn",
            *where,
            *LEARNING,
        )
        self._producer = Service("producer", (*ALTEXT, "produce", str(source), *where), folder)
        self._oracle = Service("oracle", (*ALTEXT, "oracle", *where), folder)
        self._learners = [Service(f"learner-{number}", learn, folder) for number in range(learners)]
        self._services = [self._producer, self._oracle, *self._learners]

    def run(self) -> FaultOutcome:
        outcome = FaultOutcome()
        for service in self._services:
            self._start(service)
            self.callback(service.kill)
        if self._plan.faults:
            self._outsider.start()
            self.callback(self._outsider.stop)
            for number in range(1, self._plan.faults + 1):
                outcome.faults[self._strike()] += 1
                self._pace.faults_done = number
                if number % 10 == 0:
                    print(f"{self._options.project}: {number} faults", file=sys.stderr, flush=True)
            self._wait(lambda: all(service.is_ready() for service in self._services), "all to recover")
            self._pace.end()
            self._outsider.stop()
            self._producer.stop()
            self._producer.start(f"--rate={max(500, self._plan.reviews / 30)}")
        self._producer.finish()
        self._services.remove(self._producer)
        self._wait_for_the_end()
        outcome.log = log = read_log(self._options.bus, self._options.project)
        outcome.breaches = audit.breaches(log, self._outsider.acknowledged, WARM_UP, BUDGET)
        return outcome

    def _start(self, service: Service) -> None:
        plan = self._plan
        if service is self._producer and plan.faults:
            service.start(f"--rate={self._pace.next_rate()}")
        # A waiting learner holds some outputs back, so both of its ways to commit are tried.
        elif service in self._learners and (not plan.faults or self._rng.random() < 0.5):
            service.start("--wait-for-labels")
        else:
            service.start()

    def _strike(self) -> str:
        """The seed fixes victims, signals and pauses. Where a signal lands is left to chance."""
        rng = self._rng
        victim = rng.choice([self._producer, self._oracle, rng.choice(self._learners)])
        at_start = rng.random() < SHARE_OF_FAULTS_AT_START
        self._wait(lambda: not victim.frozen if at_start else self._is_at_work(victim), f"the {victim.name}")
        moment = time.monotonic() + rng.uniform(0, 1.5)
        self._wait(lambda: time.monotonic() > moment, "the moment")
        kind = rng.choices(["SIGKILL", "SIGSTOP", "SIGTERM"], [5, 4, victim in self._learners[1:]])[0]
        if kind == "SIGSTOP":
            victim.freeze(min(rng.choice(FREEZES), self._plan.longest_freeze))
        else:
            victim.kill() if kind == "SIGKILL" else victim.stop()
            self._start(victim)
        return f"{kind} to {victim.name.split('-')[0]}"

    def _is_at_work(self, service: Service) -> bool:
        """On a slow machine, a learner that was struck once ready would never get as far as a commit."""
        return service.is_ready() and (
            service not in self._learners or bool(service.metric("altext_reviews_total"))
        )

    def _wait_for_the_end(self) -> None:
        def ended() -> bool:
            if any(learner.metric("altext_consumer_lag_records") for learner in self._learners):
                return False
            log = read_log(self._options.bus, self._options.project)
            messages = [each.value for each in log["labels"] if each.value]
            labelled = {message.get("id") or message["text"] for message in messages}
            due = len(log["reviews"]) + len(log["labels"]) - len(messages)
            return (
                len(log["predictions"]) + len(log["rejects"]) >= due
                and all(query.value["id"] in labelled for query in log["queries"])
                and all(learner.metric("altext_labels") == len(labelled) for learner in self._learners)
            )

        self._wait(ended, "every review to be answered, and every learner to hold every label", every=1)
        for service in self._services:
            service.stop()

    def _wait(self, condition: Callable[[], object], what: str, every: float = 0.05) -> None:
        def tended() -> object:
            if self._pace.is_too_fast:
                self._producer.kill()
                self._start(self._producer)
            for service in self._services:
                service.tend()
            return condition()

        wait_until(tended, what, every)


def _write_with_repeats(path: Path, rows: list[tuple[str, str]]) -> Path:
    """Every seventh text is an earlier one, so a learner that forgot a query would make it again."""
    for number in range(REPEAT_DISTANCE, len(rows), 7):
        rows[number] = rows[number - REPEAT_DISTANCE]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path
