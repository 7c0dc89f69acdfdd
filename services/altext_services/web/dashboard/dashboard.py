"""Gathers the dashboard's figures."""

import threading
import time
from collections import Counter
from collections.abc import Mapping

from altext.monitoring.estimates import estimate_accuracy
from altext.stream.ledger import Ledger
from altext_services.project.index import Index
from altext_services.project.index.predictions import TICK_SECONDS
from altext_services.timer import Timer
from altext_services.web.dashboard import figures
from altext_services.web.dashboard.analyst import Analyst
from altext_services.web.indexer import Indexer
from altext_services.web.labeling.assignments import Assignments
from altext_services.web.labeling.label_writer import Facts, LabelWriter

FRESH_SECONDS = 1.0
TICKS = 60
CURVE_POINTS = 80
RECENT_PREDICTIONS = 1000
MOST_ANNOTATORS = 100


class Dashboard:
    def __init__(
        self,
        label_writer: LabelWriter,
        index: Index,
        indexer: Indexer,
        assignments: Assignments,
        analyst: Analyst,
        *,
        is_file: bool,
    ) -> None:
        self._label_writer, self._index, self._indexer = label_writer, index, indexer
        self._assignments, self._analyst, self._is_file = assignments, analyst, is_file
        self._lock = threading.Lock()
        self._age = Timer(FRESH_SECONDS)
        self._figures: figures.Figures | None = None

    def current(self) -> figures.Figures:
        """Those who look at the same time share one answer."""
        with self._lock:
            if self._figures is None or self._age.expired:
                self._figures = self._gather()
                self._age.reset()
            return self._figures

    def _gather(self) -> figures.Figures:
        findings, (_, held, people) = self._analyst.findings(), self._assignments.occupancy()
        # The period that is under way would look like a slump.
        ticks = range((now := int(time.time() // TICK_SECONDS)) - TICKS, now)
        predictions = self._index.predictions.by_tick(ticks.start)
        # A file's predictions on arrival were made before any label.
        made = (
            findings.predicted if self._is_file else self._index.predictions.recent_labels(RECENT_PREDICTIONS)
        )
        made = made or findings.predicted
        with self._label_writer.facts() as facts:
            state, crowd, queries = facts.state, facts.state.crowd(), facts.state.queries
            labels, estimate = Counter(state.labels.values()), state.accuracy()
            predicted = Counter(map(facts.scheme.current, made.elements()))
            return figures.Figures(
                accuracy=estimate and figures.Accuracy(**estimate._asdict()),
                curve=_curve(facts),
                queries=queries.count,
                drifts=state.timeline.drift.onsets,
                labels=len(state.labels),
                budget=None if self._is_file else self._budget(facts.history.requested),
                queue=figures.Queue(
                    pending=len(queries.pending),
                    short_of_votes=len(queries.short_of_votes),
                    expired=len(queries.expired),
                    held=held,
                    people=people,
                ),
                classes=[
                    figures.ClassFigures(
                        name=name,
                        labels=labels[name],
                        predicted=predicted[name] / made.total() if made else None,
                        words=findings.words.get(name, []),
                    )
                    for name in facts.classes
                ],
                throughput=figures.Throughput(
                    seconds=TICK_SECONDS,
                    predictions=_rates(predictions, ticks),
                    labels=_rates(facts.history.labels_by_tick, ticks),
                ),
                team=figures.Team(
                    annotators=[
                        figures.Member(**each._asdict()) for each in crowd.annotators[:MOST_ANNOTATORS]
                    ],
                    compared=crowd.compared,
                    agreement=crowd.agreement,
                    alpha=crowd.alpha,
                ),
                outlook=findings.outlook,
                model_trouble=self._analyst.trouble,
            )

    def _budget(self, spent: int) -> figures.Budget | None:
        stored = self._indexer.checkpoints
        if not (stored and stored.records_read):
            return None
        credit = Ledger(
            sum(stored.partition(number).credit_units for number in self._indexer.review_partitions)
        )
        return figures.Budget(spent=spent, allowed=spent + max(0, int(credit.credit)))


def _rates(counts: Mapping[int, int], ticks: range) -> list[float]:
    return [counts.get(tick, 0) * 60 / TICK_SECONDS for tick in ticks]


def _curve(facts: Facts) -> list[figures.Point]:
    """The estimate as it stood after each audit, or after every so many."""
    audits, points = list(facts.state.audits()), []
    for place in range(0, len(audits), 1 + len(audits) // CURVE_POINTS):
        number, concept, *_ = audits[place]
        if estimate := estimate_accuracy(audits[place:], concept):
            points.append(figures.Point(query=number + 1, era=concept, **estimate._asdict()))
    return points[::-1]
