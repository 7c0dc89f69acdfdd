"""How many records a topic has had, without copying them."""

from collections.abc import Mapping
from contextlib import closing

from altext_services.bus.contract import Bus, Topic
from altext_services.project.index.index import Index
from altext_services.project.index.places import Count
from altext_services.project.index.tail import Progress


def count_records(
    bus: Bus, index: Index, topic: Topic, known: Mapping[int, Count], progress: Progress | None = None
) -> int:
    """Only those are read that lie beyond both the index's counts and the `known` ones."""
    places, ends = index.places, bus.ends(topic)
    counts = dict.fromkeys(ends, Count()) | places.counts(topic)
    if further := {number: count for number, count in known.items() if count > counts[number]}:
        counts |= further
        with index.writing():
            places.adopt_counts(topic, further)
    total = sum(count.records for count in counts.values())
    start = {number: count.position for number, count in counts.items()}
    if any(start[number] < end for number, end in ends.items()):
        with closing(bus.reader(topic, start)) as reader:
            for records in reader.reads_to(ends):
                total += len(records)
                reached = {number: reader.position(number) for number in ends}
                with index.writing():
                    places.count(topic, records, reached)
                    places.mark(topic, records[-1])
                if progress:
                    progress(f"Counting the {topic}", sum(reached.values()), sum(ends.values()))
    return total
