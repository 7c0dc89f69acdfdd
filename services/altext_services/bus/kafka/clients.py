"""The settings, the construction and the error handling that every Kafka client here shares."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from kafka import KafkaConsumer, errors
from kafka.net.compat import KafkaNetClient

from altext.errors import AltextError
from altext_services.bus.contract import BusError, Fenced

ClientSettings = dict[str, Any]
Client = TypeVar("Client")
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


def make_client(kind: Callable[..., Client], settings: ClientSettings) -> Client:
    """A client that creates no topic by naming it, and leaves no thread behind if it cannot connect."""

    def network(**config: Any) -> KafkaNetClient:
        made = KafkaNetClient(**config)
        on_failure.callback(made.close)
        # Clients do not hand these on. Without the first, a new topic's first record would wait 100 ms.
        made.cluster.config.update(
            retry_backoff_ms=config["retry_backoff_ms"], allow_auto_create_topics=False
        )
        return made

    with ExitStack() as on_failure:
        client = kind(**settings, kafka_client=network)
        on_failure.pop_all()
    return client


def make_consumer(client: ClientSettings, **own: Any) -> KafkaConsumer:
    shared = {
        "auto_offset_reset": "earliest",
        "enable_auto_commit": False,
        "isolation_level": "read_committed",
        "metrics_enabled": False,
    }
    return make_client(KafkaConsumer, client | shared | own)


@contextmanager
def bus_errors() -> Iterator[None]:
    """Sort Kafka's errors into those that trying again may cure and those that need a person."""
    try:
        yield
    except (errors.ProducerFencedError, errors.InvalidProducerEpochError) as error:
        raise Fenced("a newer process has taken over") from error
    except errors.AuthorizationError as error:
        raise AltextError(
            f"Kafka refuses: {error}. docs/kafka.md lists the rights that are needed."
        ) from error
    except (
        errors.CorruptRecordError,
        errors.InvalidSessionTimeoutError,
        errors.MessageSizeTooLargeError,
        errors.PolicyViolationError,
        errors.SaslAuthenticationFailedError,
        errors.UnsupportedCodecError,
        errors.UnsupportedVersionError,
    ) as error:
        raise AltextError(f"Kafka refuses: {error}") from error
    except (errors.KafkaConnectionError, errors.NodeNotReadyError, errors.UnknownBrokerIdError) as error:
        raise BusError(f"a Kafka broker cannot be reached: {error}") from error
    except errors.KafkaError as error:
        raise BusError(str(error)) from error
