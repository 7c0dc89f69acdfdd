"""TLS and SASL: from a user's settings to a client's, and from a failed login to its cause."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors
from kafka.net.connection import KafkaConnection

from altext.errors import AltextError
from altext_services.bus.contract import BusError
from altext_services.bus.kafka.clients import ClientSettings
from altext_services.options import BusOptions


def login_settings(options: BusOptions) -> ClientSettings:
    settings: ClientSettings = {"security_protocol": "SSL" if options.uses_tls else "PLAINTEXT"}
    if options.uses_tls:
        settings["ssl_context"] = _tls_context(options)
    if options.kafka_user or options.kafka_password or options.kafka_sasl:
        if not (options.kafka_user and options.kafka_password):
            raise AltextError("Logging in to Kafka takes both --kafka-user and ALTEXT_KAFKA_PASSWORD.")
        # The client's debug log holds its settings, and every byte that it sends.
        client_log = logging.getLogger("kafka")
        client_log.setLevel(max(logging.INFO, client_log.getEffectiveLevel()))
        settings |= {
            "security_protocol": f"SASL_{settings['security_protocol']}",
            "sasl_mechanism": (options.kafka_sasl or "plain").upper(),
            "sasl_plain_username": options.kafka_user,
            "sasl_plain_password": options.kafka_password.get_secret_value(),
        }
    return settings


def _tls_context(options: BusOptions) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=options.kafka_ca)
    except OSError as error:
        raise AltextError(f"Cannot read certificates from {options.kafka_ca}: {error.strerror}.") from None
    if options.kafka_key and not options.kafka_cert:
        raise AltextError("--kafka-key needs its certificate: add --kafka-cert.")
    if options.kafka_cert:
        # With no password at all, OpenSSL would wait for one on the terminal.
        password = options.kafka_key_password.get_secret_value() if options.kafka_key_password else ""
        try:
            context.load_cert_chain(options.kafka_cert, options.kafka_key, password)
        except OSError as error:
            raise AltextError(
                f"Cannot use the certificate {options.kafka_cert}: {error.strerror}. "
                "Check --kafka-cert, --kafka-key and ALTEXT_KAFKA_KEY_PASSWORD."
            ) from None
    return context


class _Failures(logging.Handler):
    """The client reports every failed first connection as a timeout, and only logs what happened."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.last: Exception | None = None
        self.hang_ups = 0
        """How often a broker said which version it is, and then closed the connection."""

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            if isinstance(argument, Exception) and not isinstance(argument, errors.KafkaTimeoutError):
                self.last = argument
            elif isinstance(argument, KafkaConnection) and argument.broker_version_data:
                self.hang_ups += any(
                    words in record.getMessage() for words in ("socket disconnected", "Sasl")
                )


@contextmanager
def login_errors(options: BusOptions) -> Iterator[None]:
    """Say why a first connection failed: a BusError if waiting may help."""
    failures, client_log = _Failures(), logging.getLogger("kafka.net")
    client_log.addHandler(failures)
    try:
        yield
    except errors.KafkaError as error:
        cause = str(failures.last or error)
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            raise AltextError(
                f"The broker's certificate is not trusted ({cause}). Check --kafka-ca and --bus."
            ) from None
        # A broker hangs up right after its refusal, and the client then drops the refusal unread.
        if failures.hang_ups > 1 or "Sasl" in cause:
            who = f"{options.kafka_user!r} by {options.kafka_sasl or 'plain'}"
            raise AltextError(
                f"Kafka refuses {f'the login of {who}' if options.kafka_user else 'clients with no login'}. "
                "Check --kafka-user, ALTEXT_KAFKA_PASSWORD, --kafka-sasl and the port."
            ) from None
        raise BusError(cause) from None
    finally:
        client_log.removeHandler(failures)
