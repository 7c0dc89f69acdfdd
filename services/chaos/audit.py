"""The promises, checked against a log. Each check lists the breaches that it finds."""

import math
import time
from collections import Counter
from collections.abc import Collection, Iterator
from fractions import Fraction

from chaos.log import Entry, Log

# A learner that is frozen may act on the labels as they stood this long ago.
STALE_SECONDS = 60


def breaches(log: Log, acknowledged: Collection[str], warm_up: int, budget: float) -> list[str]:
    """`acknowledged` holds the texts of the labels whose writer was told that they are stored."""
    return [
        *_each_review_has_one_outcome(log),
        *_no_label_is_lost(log, acknowledged),
        *_each_query_is_answered_once(log),
        *_no_text_is_asked_about_again(log),
        *_no_vote_is_asked_for_again(log),
        *_the_cap_held(log, warm_up, budget),
    ]


def final_accuracy(log: Log) -> float:
    """Over the last fifth of the source."""
    predicted = {each.value["id"]: each.value["label"] for each in log["predictions"]}
    last = log["truth"][-(len(log["truth"]) // 5) :]
    return sum(predicted.get(each.value["id"]) == each.value["label"] for each in last) / len(last)


def _review_id(review: Entry) -> str:
    return str((review.value or {}).get("id") or f"{review.partition}-{review.offset}")


def _each_review_has_one_outcome(log: Log) -> Iterator[str]:
    ids = {(each.partition, each.offset): _review_id(each) for each in log["reviews"]}
    outcomes = Counter(each.value["id"] for each in log["predictions"])
    for reject in (each.value for each in log["rejects"]):
        place = (reject["partition"], reject["offset"])
        outcomes[ids.get(place, str(place))] += reject["topic"].endswith(".reviews")
    sent = Counter(ids.values())
    for review in sent | outcomes:
        if sent[review] != 1:
            yield f"The review {review} is on the log {sent[review]} times."
        elif outcomes[review] != 1:
            yield f"The review {review} has {outcomes[review]} predictions or rejects."


def _no_label_is_lost(log: Log, acknowledged: Collection[str]) -> Iterator[str]:
    messages = [each.value for each in log["labels"] if each.value]
    for text in set(acknowledged) - {message.get("text") for message in messages}:
        yield f"The acknowledged label of {text[:40]!r} is missing."
    refused = Counter(
        each.value["offset"] for each in log["rejects"] if each.value["topic"].endswith(".labels")
    )
    if refused != Counter(each.offset for each in log["labels"] if not each.value):
        yield "The rejected labels are not the broken ones, each once."


def _expiry(query: Entry) -> float:
    return float(query.value.get("expires") or math.inf)


def _first_queries(log: Log) -> list[Entry]:
    """Not those that ask for a further vote on a text."""
    return [each for each in log["queries"] if each.value.get("reason") != "vote"]


def _each_query_is_answered_once(log: Log) -> Iterator[str]:
    """By each simulated annotator at most, and by somebody unless it has expired."""
    messages = [each.value for each in log["labels"] if each.value and "id" in each.value]
    asked = Counter(each.value["id"] for each in _first_queries(log))
    for (query, _), answers in Counter(
        (message["id"], message.get("annotator")) for message in messages
    ).items():
        if answers > asked[query]:
            yield f"The query {query} was made {asked[query]} times and answered {answers} times."
    due = {each.value["id"] for each in _first_queries(log) if _expiry(each) > time.time()}
    for query in due - {message["id"] for message in messages}:
        yield f"The query {query} has no answer."


def _no_vote_is_asked_for_again(log: Log) -> Iterator[str]:
    votes: dict[str, int] = {}
    for query in (each.value for each in log["queries"]):
        if query.get("reason") == "vote" and query["votes"] <= votes.get(query["id"], math.inf):
            yield f"Vote {query['votes']} on {query['id']} was asked for twice, or before any query."
        votes[query["id"]] = query.get("votes", 1)


def _no_text_is_asked_about_again(log: Log) -> Iterator[str]:
    """Unless its last query has expired, and it has no label."""
    labelled_at: dict[str, float] = {}
    for message in log["labels"]:
        if message.value:
            labelled_at.setdefault(message.value.get("id") or _plain(message.value["text"]), message.time)
    latest: dict[str, Entry] = {}
    for query in _first_queries(log):
        text, asked_at = _plain(query.value["text"]), query.value.get("time", 0)
        labelled = min(labelled_at.get(name, math.inf) for name in (text, query.value["id"]))
        if text in latest and asked_at < _expiry(latest[text]):
            yield f"The text {text[:40]!r} was asked about again before its query had expired."
        elif labelled + STALE_SECONDS < asked_at:
            yield f"The text {text[:40]!r} was asked about when it had a label."
        latest[text] = query


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _the_cap_held(log: Log, warm_up: int, budget: float) -> Iterator[str]:
    """Adds up the furthest that each partition was ever ahead of its budget, to cover every interleaving."""
    first = [each.value for each in _first_queries(log)]
    cost = {query["review"]: query.get("votes", 1) for query in first}
    if Counter(query["review"] for query in first) != Counter(
        each.value["id"] for each in log["predictions"] if each.value["queried"]
    ):
        yield "The queries are not those that the predictions announce."
    earned = Fraction(str(budget))
    balance: dict[int, Fraction] = {}
    furthest: dict[int, Fraction] = {}
    for partition, _, prediction, _ in log["predictions"]:
        balance[partition] = balance.get(partition, Fraction()) + cost.get(prediction["id"], 0) - earned
        furthest[partition] = max(furthest.get(partition, Fraction()), balance[partition])
    # The log does not say which partition paid for a further vote, so those count in the total alone.
    at_the_end = sum(balance.values(), Fraction(len(log["queries"]) - len(first)))
    if (ahead := max(at_the_end, sum(furthest.values(), Fraction()))) > warm_up:
        yield f"Queries ran {float(ahead):g} ahead of the budget, with a warm-up of {warm_up}."
