"""A project's topics on Kafka: how they are created, and which existing ones are safe."""

import logging
import time
from collections.abc import Mapping
from typing import Any

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource

from altext.errors import AltextError
from altext_services.bus.contract import DEFAULT_PARTITIONS, Topic
from altext_services.bus.kafka.clients import REQUEST_SECONDS

log = logging.getLogger(__name__)

STATE_TOPIC = "state"
KEEP_FOR_EVER = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
NO_STALE_LEADER = {"unclean.leader.election.enable": "false"}
# A start reads all of `state`. Only closed segments are compacted, and each commit's marker is kept for
# `delete.retention.ms`, so with Kafka's defaults a busy day would take minutes to read.
QUICK_TO_READ = {"segment.bytes": str(2**20), "delete.retention.ms": "120000"}
# What the promises rest on, whoever created the topic.
REQUIRED_SETTINGS: dict[str, dict[str, str]] = {
    Topic.QUERIES: KEEP_FOR_EVER | NO_STALE_LEADER,
    Topic.LABELS: KEEP_FOR_EVER | NO_STALE_LEADER,
    STATE_TOPIC: {"cleanup.policy": "compact"} | NO_STALE_LEADER,
}
# A project that reads another program's topic needs neither.
OPTIONAL = (Topic.REVIEWS, Topic.TRUTH)
# How long a broker may take to hear of a topic that another has created.
NEWS_SECONDS = 3


def partitions(admin: KafkaAdminClient, name: str) -> list[TopicPartition]:
    return [TopicPartition(name, number) for number in range(len(_describe(admin, name)))]


def _describe(admin: KafkaAdminClient, name: str) -> list[dict[str, Any]]:
    deadline = time.monotonic() + NEWS_SECONDS
    while True:
        (topic,) = admin.describe_topics([name])
        if topic["partitions"]:
            return list(topic["partitions"])
        if topic["error_code"] != errors.UnknownTopicOrPartitionError.errno:
            raise errors.for_code(topic["error_code"])(name)
        if time.monotonic() > deadline:
            raise AltextError(f"Kafka has no topic {name}.")
        time.sleep(0.2)


def create_missing(admin: KafkaAdminClient, project: str) -> None:
    existing, copies = set(admin.list_topics()), _safe_copies(admin)
    missing = {
        f"{project}.{topic}": _layout(topic, copies)
        for topic in (*Topic, STATE_TOPIC)
        if f"{project}.{topic}" not in existing
    }
    if not missing:
        return
    refusals = {
        outcome["name"]: outcome["error_message"]
        for outcome in admin.create_topics(missing, raise_errors=False)["topics"]
        if outcome["error_code"] not in (0, errors.TopicAlreadyExistsError.errno)
    }
    if needed := sorted(refusals.keys() - {f"{project}.{topic}" for topic in OPTIONAL}):
        raise AltextError(
            f"Kafka will not create {', '.join(needed)} ({refusals[needed[0]]}). "
            "An administrator can create them beforehand, as docs/kafka.md describes."
        )
    admin.wait_for_topics(list(missing.keys() - refusals.keys()), timeout_ms=REQUEST_SECONDS * 1000)


def _safe_copies(admin: KafkaAdminClient) -> int:
    """Brokers that are down count too, so an outage does not leave a new project with fewer copies."""
    return min(3, len(admin.describe_cluster()["brokers"]))


def _layout(topic: str, copies: int) -> dict[str, Any]:
    settings = REQUIRED_SETTINGS.get(topic, KEEP_FOR_EVER) | {"min.insync.replicas": str(max(1, copies - 1))}
    if topic == STATE_TOPIC:
        settings |= QUICK_TO_READ
    # Kafka relies on other copies to outlive a power cut. With none in step, it must flush.
    if topic in (Topic.QUERIES, Topic.LABELS) and copies < 3:
        settings["flush.messages"] = "1"
    count = 1 if topic == STATE_TOPIC else DEFAULT_PARTITIONS[Topic(topic)]
    return {"num_partitions": count, "replication_factor": copies, "configs": settings}


def refuse_unsafe(admin: KafkaAdminClient, project: str, *, check_settings: bool) -> None:
    copies = _safe_copies(admin)
    for topic, required in REQUIRED_SETTINGS.items():
        name = f"{project}.{topic}"
        first, *others = _describe(admin, name)
        if others:
            raise AltextError(f"The topic {name} has {1 + len(others)} partitions; its order needs just one.")
        if not check_settings:
            continue
        settings = _settings(admin, name)
        for key, value in required.items():
            if settings.get(key, value) != value:
                raise AltextError(
                    f"The topic {name} has {key}={settings[key]}, so Kafka could delete what must be kept. "
                    f"Set {key}={value}."
                )
        if len(first["replica_nodes"]) < copies or int(settings.get("min.insync.replicas", 1)) < copies - 1:
            log.warning(
                "Losing a broker could lose records of %s. Give it %d replicas and min.insync.replicas=%d.",
                *(name, copies, copies - 1),
            )
        if topic == STATE_TOPIC:
            _warn_if_slow(name, settings)


def _settings(admin: KafkaAdminClient, name: str) -> dict[str, str]:
    found = admin.describe_configs([ConfigResource("topic", name)], config_filter="all")["topic"][name]
    if not found:
        raise AltextError(
            f"Kafka does not show the settings of {name}, so it may be set to expire. Grant DescribeConfigs "
            "on it, or check it against docs/kafka.md and pass --no-kafka-check-topics."
        )
    return {key: setting["value"] for key, setting in found.items()}


def _warn_if_slow(name: str, settings: Mapping[str, str]) -> None:
    if any(int(settings.get(key, 0)) > 64 * int(value) for key, value in QUICK_TO_READ.items()):
        advice = " and ".join(f"{key}={value}" for key, value in QUICK_TO_READ.items())
        log.warning("Starts will get slower as %s grows. Set %s.", name, advice)
