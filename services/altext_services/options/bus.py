"""Where a project lives."""

import re

from pydantic import Field, field_validator

from altext_services.options.base import Options

KAFKA_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")


class BusOptions(Options):
    bus: str = Field(default=".altext", min_length=1)
    """A folder for the embedded log, or kafka://HOST:PORT, with commas between brokers."""
    project: str = "altext"
    """Topics are named after it, so that projects can share a bus."""
    broker_wait: float = Field(default=60, ge=0)
    """Seconds to wait for a Kafka broker that is still starting."""

    @field_validator("bus")
    @classmethod
    def _is_a_folder_or_brokers(cls, bus: str) -> str:
        scheme, separator, servers = bus.partition("://")
        if separator:
            addresses = [KAFKA_ADDRESS.fullmatch(server) for server in servers.split(",")]
            if scheme != "kafka" or not all(found and 0 < int(found[1]) < 2**16 for found in addresses):
                raise ValueError("expected a folder or kafka://HOST:PORT")
        elif KAFKA_ADDRESS.fullmatch(bus.split(",")[0]):
            raise ValueError("a broker's address needs kafka:// in front")
        return bus

    @field_validator("project")
    @classmethod
    def _can_name_topics(cls, project: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", project):
            raise ValueError("expected up to 100 letters, digits, dots, dashes and underscores")
        return project
