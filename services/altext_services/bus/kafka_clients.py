"""The settings and the error handling that every Kafka client here shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import errors

from altext.errors import AltextError
from altext_services.bus.contract import BusError, Fenced

ClientSettings = dict[str, Any]
REQUEST_SECONDS = 15


def client_settings(servers: list[str]) -> ClientSettings:
    return {
        "bootstrap_servers": servers,
        "client_id": "altext",
        "bootstrap_timeout_ms": REQUEST_SECONDS * 1000,
        "request_timeout_ms": REQUEST_SECONDS * 1000,
        "retry_backoff_ms": 10,
        "reconnect_backoff_max_ms": 1000,
    }


def consumer_settings(client: ClientSettings) -> ClientSettings:
    return client | {
        "allow_auto_create_topics": False,
        "auto_offset_reset": "earliest",
        "enable_auto_commit": False,
        "isolation_level": "read_committed",
        "metrics_enabled": False,
    }


@contextmanager
def bus_errors() -> Iterator[None]:
    """Sort Kafka's errors into those that trying again may cure and those that need a person."""
    try:
        yield
    except (errors.ProducerFencedError, errors.InvalidProducerEpochError) as error:
        raise Fenced("a newer process has taken over, or this one stalled inside a transaction") from error
    except (
        errors.AuthorizationError,
        errors.InvalidSessionTimeoutError,
        errors.MessageSizeTooLargeError,
        errors.PolicyViolationError,
        errors.UnsupportedCodecError,
        errors.UnsupportedVersionError,
    ) as error:
        raise AltextError(f"Kafka refuses: {error}") from error
    except errors.KafkaError as error:
        raise BusError(str(error)) from error
