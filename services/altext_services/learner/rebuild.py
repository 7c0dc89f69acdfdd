"""The model is derived: this makes it from the log."""

import time
from contextlib import closing

from altext.messages import Review
from altext.stream.learner import HORIZON, Learner
from altext_services.bus.contract import Bus, Topic
from altext_services.checkpoints import Checkpoints
from altext_services.label_feed import LabelFeed
from altext_services.reading import readable


def rebuild(learner: Learner, bus: Bus, feed: LabelFeed, checkpoints: Checkpoints) -> None:
    """Give a new learner every label, and the latest predicted reviews. It must share the feed's book."""
    feed.catch_up()
    learner.follow_book(time.time())
    ends = {number: checkpoints.partition(number).position for number in bus.ends(Topic.REVIEWS)}
    learner.stability.stable = checkpoints.say_stable(feed.book.upheavals)
    if not any(ends.values()):
        return
    start = {number: max(0, end - HORIZON // len(ends)) for number, end in ends.items()}
    with closing(bus.reader(Topic.REVIEWS, start)) as reader:
        predicted = (record for record in reader.read_to(ends) if record.offset < ends[record.partition])
        learner.recall([review.text for review in readable(predicted, Review)])
