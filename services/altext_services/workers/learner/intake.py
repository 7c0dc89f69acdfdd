"""Which topic a project takes its reviews from, and whether that topic can be read at all."""

from collections.abc import Iterable, Mapping
from contextlib import closing

from altext.errors import AltextError
from altext.messages import BadRecord, Review
from altext_services.bus.contract import Bus, Record, Topic
from altext_services.bus.foreign import INPUT, ForeignInput
from altext_services.bus.kafka.bus import KafkaBus
from altext_services.options.input import InputOptions
from altext_services.project.checkpoints import Checkpoints, amend

SAMPLE = 100
"""How many of each partition's newest records show what a topic holds."""
# A stray record or two on a new topic say nothing about its format.
FEWEST_TO_JUDGE = 3


def adopt_input(bus: Bus, options: InputOptions) -> None:
    """Store the input that the options name, so that every reader of the project finds the same reviews."""
    named = {
        "topic": options.input_topic,
        "origin": options.input_from,
        "text": options.input_text,
        "id": options.input_id,
    }
    if not (given := {key: value for key, value in named.items() if value}):
        return

    if not isinstance(bus, KafkaBus):
        raise AltextError("Another program's topic can only be read on Kafka. Pass --bus kafka://HOST:PORT.")
    if not (bus.input or options.input_topic):
        raise AltextError("--input-text, --input-id and --input-from describe a topic: add --input-topic.")
    if bus.input and bus.input.model_copy(update=given) == bus.input:
        return
    amend(bus, INPUT, lambda checkpoints: _changed_input(bus, checkpoints, given))
    bus.checkpoints()


def _changed_input(bus: KafkaBus, checkpoints: Checkpoints, given: Mapping[str, object]) -> ForeignInput:
    stored = bus.input
    wanted = ForeignInput.model_validate((stored.model_dump() if stored else {}) | dict(given))
    if wanted.topic in {bus.full_name(topic) for topic in (*Topic, "state") if topic != Topic.REVIEWS}:
        raise AltextError(f"{wanted.topic} is one of this project's own topics, so it cannot be the input.")
    ends = bus.offsets(wanted.topic, "latest")
    if not (stored and (stored.topic, stored.origin) == (wanted.topic, wanted.origin)):
        current = bus.full_name(Topic.REVIEWS)
        waiting = not stored and current != wanted.topic and bus.has(current) and bus.ends(Topic.REVIEWS)
        if checkpoints.records_read or (waiting and any(waiting.values())):
            raise AltextError(
                f"The project {bus.project!r} already reads {current} from its "
                f"{stored.origin if stored else 'start'}. For another input, use another --project."
            )
        wanted.starts = ends if wanted.origin == "end" else bus.offsets(wanted.topic, "earliest")
    anywhere = wanted.model_copy(update={"starts": {}})
    with closing(bus.reader_of(wanted.topic, _newest(ends), anywhere)) as reader:
        _refuse_unreadable(wanted.topic, reader.read_to(ends), FEWEST_TO_JUDGE)
    return wanted


def refuse_unreadable_input(bus: Bus) -> None:
    """For a project that has had nothing but rejects: stop, unless reviews are coming after all."""
    newest = bus.records(Topic.REVIEWS, _newest(bus.ends(Topic.REVIEWS)))
    _refuse_unreadable(bus.full_name(Topic.REVIEWS), newest, 1)


def _newest(ends: Mapping[int, int]) -> dict[int, int]:
    return {partition: max(0, end - SAMPLE) for partition, end in ends.items()}


def _refuse_unreadable(topic: str, records: Iterable[Record], fewest: int) -> None:
    reasons, value = [], b""
    for record in records:
        try:
            Review.decode(record.value)
            return
        except BadRecord as error:
            reason, own_value = record.unreadable or (str(error), record.value)
            if own_value is not None:
                reasons.append(reason)
                value = own_value
    if len(reasons) >= fewest:
        # A schema registry's serialisers put a zero byte first.
        hint = " They look like Avro or Protobuf." if value.startswith(b"\0") else ""
        raise AltextError(
            f"None of the newest {len(reasons)} records of {topic} can be read ({reasons[-1]}).{hint} "
            "altext reads JSON, with the text in the fields that --input-text names, or plain text with "
            "--input-text @value. The records are left where they are."
        )
