"""The model is derived: this makes it from the log."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import closing

from altext.messages import Review
from altext.stream.learner import HORIZON, StreamLearner
from altext_services.bus.contract import Bus, Topic
from altext_services.bus.records import readable
from altext_services.project.checkpoints import Checkpoints
from altext_services.project.label_feed import LabelFeed

MOST_RECALLED_CHARACTERS = 50_000_000


def rebuild(learner: StreamLearner, bus: Bus, feed: LabelFeed, checkpoints: Checkpoints) -> None:
    """Give a new learner every label, and the latest predicted reviews. It must share the feed's book."""
    feed.catch_up()
    learner.follow_book(time.time())
    ends = {number: checkpoints.partition(number).position for number in bus.ends(Topic.REVIEWS)}
    learner.stability.stable = checkpoints.say_stable(feed.state.changes)
    if any(ends.values()):
        learner.recall(latest_texts(bus, ends))


def latest_texts(bus: Bus, ends: Mapping[int, int]) -> list[str]:
    """The reviews that a model is made from: the last before `ends`, within a bound on memory."""
    start = {number: max(0, end - HORIZON // len(ends)) for number, end in ends.items()}
    texts: deque[str] = deque()
    characters = 0
    with closing(bus.reader(Topic.REVIEWS, start)) as reader:
        before = (record for record in reader.read_to(ends) if record.offset < ends[record.partition])
        for review in readable(before, Review):
            texts.append(review.text)
            characters += len(review.text)
            while characters > MOST_RECALLED_CHARACTERS:
                characters -= len(texts.popleft())
    return list(texts)
