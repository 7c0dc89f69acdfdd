"""Where a project lives."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from pydantic import Field, SecretStr, ValidationInfo, field_validator

from altext.errors import AltextError
from altext_services.options.base import Options

KAFKA_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")

# Never a flag: anyone on the machine can read a command line.
Password = Annotated[SecretStr | None, Parameter(parse=False)]


class BusOptions(Options):
    bus: str = Field(default=".altext", min_length=1)
    """A folder for the embedded log, or kafka://HOST:PORT, with commas between brokers."""
    project: str = "altext"
    """Topics are named after it, so that projects can share a bus."""
    broker_wait: float = Field(default=60, ge=0)
    """Seconds to wait for a Kafka broker that is still starting."""
    kafka_tls: bool | None = None
    """Connect with TLS. It is on by default once a certificate or a login is given."""
    kafka_ca: Path | None = None
    """A PEM file of the authorities that sign the brokers' certificates. By default, the system's."""
    kafka_cert: Path | None = None
    """A PEM certificate that identifies this client."""
    kafka_key: Path | None = None
    """That certificate's key, if it is in another file. ALTEXT_KAFKA_KEY_PASSWORD unlocks it."""
    kafka_key_password: Password = None
    kafka_user: str | None = None
    """Log in with SASL as this user. The password comes from ALTEXT_KAFKA_PASSWORD or the config file."""
    kafka_password: Password = None
    kafka_sasl: Literal["plain", "scram-sha-256", "scram-sha-512"] | None = None
    """The SASL mechanism. By default, plain."""
    kafka_check_topics: bool = True
    """Refuse topics that could lose labels. This needs the right to read their settings."""

    @property
    def uses_tls(self) -> bool:
        if self.kafka_tls is None:
            return any((self.kafka_ca, self.kafka_cert, self.kafka_key, self.kafka_user))
        return self.kafka_tls

    @field_validator("kafka_sasl", mode="before")
    @classmethod
    def _in_either_case(cls, mechanism: Any) -> Any:
        return mechanism.lower() if isinstance(mechanism, str) else mechanism

    # These two raise no ValueError, whose report would quote the secret.
    @field_validator("kafka_password", "kafka_key_password", mode="before")
    @classmethod
    def _is_text(cls, password: Any, info: ValidationInfo) -> Any:
        if not isinstance(password, str | SecretStr | None):
            raise AltextError(f"{info.field_name} must be text. Put it in quotes.")
        return password

    @field_validator("bus", mode="before")
    @classmethod
    def _holds_no_password(cls, bus: Any) -> Any:
        if re.search(r":.*@|://.*[?=]", str(bus)):
            raise AltextError("A bus address takes no login. Use --kafka-user and ALTEXT_KAFKA_PASSWORD.")
        return bus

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
