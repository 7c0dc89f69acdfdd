"""What Prometheus can see of a learner."""

import math
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram

from altext.labels.tally import Crowd
from altext.messages import Reason
from altext.stream.learner import StreamLearner
from altext_services.bus.contract import Topic
from altext_services.runtime.metrics import Metrics

BOUNDS = ("estimate", "low", "high")
# Anybody can make up a name, and each name is a series.
MOST_ANNOTATORS = 20
LATENCY_BUCKETS = (0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class CrowdMetrics(Metrics):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.annotators = self._gauge("annotators", "Annotators who have a vote in the project.")
        self.votes = self._gauge("votes", "Votes in the project.")
        self.agreement = self._gauge("vote_agreement_ratio", "Chance that two votes on a text are the same.")
        self.alpha = self._gauge("vote_alpha_ratio", "Krippendorff's alpha: the agreement beyond chance.")
        self.answers = self._gauge("annotator_votes", "Votes of each of the busiest annotators.", "annotator")
        self.accuracy = self._gauge("annotator_accuracy_ratio", "Their estimated accuracy.", "annotator")
        self._named: set[str] = set()
        self.show(Crowd([], 0, 0, None, None))

    def show(self, crowd: Crowd) -> None:
        self.annotators.set(len(crowd.annotators))
        self.votes.set(crowd.votes)
        self.agreement.set(_or_nan(crowd.agreement))
        self.alpha.set(_or_nan(crowd.alpha))
        busiest = {each.name: each for each in crowd.annotators[:MOST_ANNOTATORS]}
        for name in self._named - busiest.keys():
            self.answers.remove(name)
            self.accuracy.remove(name)
        self._named = set(busiest)
        for name, annotator in busiest.items():
            self.answers.labels(name).set(annotator.answers)
            self.accuracy.labels(name).set(_or_nan(annotator.accuracy))


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else value


class LearnerMetrics(Metrics):
    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.reviews = self._counter("reviews", "Reviews predicted.")
        self.predictions = self._counter("predictions", "Predictions by class; empty for none.", "label")
        self.queries = self._counter("queries", "Labels requested.", "reason")
        self.rejects = self._counter("rejects", "Bad records, by the topic they were on.", "topic")
        self.close_reads = self._counter("close_reads", "Reviews that the transformer read.")
        self.close_share = self._gauge(
            "close_read_ratio", "Share of reviews that it now aims to read closely."
        )
        self.labels = self._gauge("labels", "Texts in the project that have a label.")
        self.pending = self._gauge("pending_queries", "Queries in the project that have no answer.")
        self.short = self._gauge("short_of_votes_queries", "Answered queries that wait for a further vote.")
        self.crowd = CrowdMetrics(registry)
        self.expired = self._gauge("expired_queries", "Queries in the project that went stale unanswered.")
        self.estimate = self._gauge(
            "estimated_accuracy_ratio", "Recent accuracy by the audits, and its 95% interval.", "bound"
        )
        self.audits = self._gauge("estimate_audits", "Answered audits that the estimate rests on.")
        self.drifts = self._counter("drifts", "Drifts in the project's history.")
        self.agreement = self._gauge(
            "prediction_agreement_ratio", "Kappa between predictions before and after the latest labels."
        )
        self.stable = self._gauge("predictions_stable", "1 once new labels no longer change the predictions.")
        self._drifts_counted = 0
        self.credit = self._gauge(
            "budget_left_labels", "Labels that this learner's partitions may still request."
        )
        self.window = self._gauge("window_labels", "Labels in the Parzen classifier's window.")
        self.lag = self._gauge("consumer_lag_records", "Records that wait in this learner's partitions.")
        self.latency = Histogram(
            "altext_latency_seconds",
            "From the writing of a review to the commit of its prediction.",
            buckets=LATENCY_BUCKETS,
            registry=registry,
        )
        # A series that starts at zero has a rate from its first event on.
        for reason in get_args(Reason):
            self.queries.labels(reason)
        for topic in (Topic.REVIEWS, Topic.QUERIES, Topic.LABELS):
            self.rejects.labels(topic)
        for gauge in (self.agreement, *map(self.estimate.labels, BOUNDS)):
            gauge.set(math.nan)

    def show_learner(self, learner: StreamLearner) -> None:
        state, agreement = learner.state, learner.stability.agreement
        self.close_share.set(learner.close_share)
        self.window.set(learner.window_size)
        self.labels.set(len(state.labels))
        self.pending.set(len(state.pending))
        self.short.set(len(state.queries.short_of_votes))
        self.crowd.show(state.crowd())
        self.expired.set(len(state.queries.expired))
        *bounds, audits = state.accuracy() or (math.nan, math.nan, math.nan, 0)
        for name, value in zip(BOUNDS, bounds, strict=True):
            self.estimate.labels(name).set(value)
        self.audits.set(audits)
        self.agreement.set(_or_nan(agreement))
        self.stable.set(learner.stability.stable)
        if state.drifts > self._drifts_counted:
            self.drifts.inc(state.drifts - self._drifts_counted)
            self._drifts_counted = state.drifts
