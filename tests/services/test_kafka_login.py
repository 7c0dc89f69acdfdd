"""TLS, SASL and access rights, on a broker that demands them."""

import logging
import subprocess
import threading
import uuid
from types import SimpleNamespace

import pytest
from kafka import KafkaAdminClient
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
    UserScramCredentialUpsertion,
)

from altext.errors import AltextError
from altext_services.bus import open_bus
from altext_services.options import BusOptions
from local_kafka.broker import free_port, loopback_settings, running_broker
from tests.harness import Project

PASSWORD = "sesame-7f3a9c"
MECHANISMS = ("plain", "scram-sha-256", "scram-sha-512")
FOR_EVER = {"retention.ms": "-1"}


def make_certificate(openssl, folder, name, *protection):
    command = [openssl, "req", "-x509", "-newkey", "rsa:2048", "-days", "2", "-subj", f"/CN={name}"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    subprocess.run([*command, *protection], cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem", folder / f"{name}.key"


@pytest.fixture(scope="module")
def secure(java, program, tmp_path_factory):
    """`ann` and the client's certificate may do anything. `bob` has only the rights that a test grants."""
    folder = tmp_path_factory.mktemp("secure")
    ca, key = make_certificate(program("openssl"), folder, "broker", "-nodes")
    client = make_certificate(program("openssl"), folder, "client", "-passout", f"pass:{PASSWORD}")
    (folder / "keystore.pem").write_text(key.read_text() + ca.read_text())
    port, ports = free_port(), {name: free_port() for name in ("SSL", "SASL_SSL", "SASL_PLAINTEXT")}
    settings = loopback_settings(port)
    settings["listeners"] += "".join(f",{name}://127.0.0.1:{number}" for name, number in ports.items())
    settings |= {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "keystore.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": client[0],
        "ssl.client.auth": "required",
        "listener.name.sasl_ssl.sasl.enabled.mechanisms": ",".join(MECHANISMS).upper(),
        "listener.name.sasl_plaintext.sasl.enabled.mechanisms": "PLAIN",
        "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,"
        + ",".join(f"{name}:{name}" for name in ports),
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:ann;User:CN=client",
    }
    modules = "org.apache.kafka.common.security"
    plain = f'{modules}.plain.PlainLoginModule required user_ann="{PASSWORD}" user_bob="{PASSWORD}";'
    settings["listener.name.sasl_plaintext.plain.sasl.jaas.config"] = plain
    for mechanism in MECHANISMS:
        login = plain if mechanism == "plain" else f"{modules}.scram.ScramLoginModule required;"
        settings[f"listener.name.sasl_ssl.{mechanism}.sasl.jaas.config"] = login
    with (
        running_broker(folder, port, settings) as broker,
        KafkaAdminClient(bootstrap_servers=f"127.0.0.1:{port}") as admin,
    ):
        for mechanism in MECHANISMS[1:]:
            admin.alter_user_scram_credentials(
                [UserScramCredentialUpsertion("ann", mechanism.upper(), PASSWORD)]
            )
        buses = {name: f"kafka://127.0.0.1:{number}" for name, number in ports.items()}
        yield SimpleNamespace(
            buses=buses, open=f"kafka://127.0.0.1:{port}", admin=admin, ca=ca, client=client
        )
        broker.kill()


def as_ann(secure, **changes):
    return {"kafka_ca": secure.ca, "kafka_user": "ann", "kafka_password": PASSWORD} | changes


def with_certificate(secure, **changes):
    cert, key = secure.client
    return {
        "kafka_ca": secure.ca,
        "kafka_cert": cert,
        "kafka_key": key,
        "kafka_key_password": PASSWORD,
    } | changes


@pytest.mark.parametrize(
    ("listener", "login", "changes"),
    [
        ("SSL", with_certificate, {}),
        ("SASL_PLAINTEXT", as_ann, {"kafka_tls": False}),
        *[("SASL_SSL", as_ann, {"kafka_sasl": mechanism.upper()}) for mechanism in MECHANISMS],
    ],
)
def test_each_way_to_log_in_carries_records_and_logs_no_secret(secure, caplog, listener, login, changes):
    caplog.set_level(logging.DEBUG, "kafka")
    with Project(secure.buses[listener], uuid.uuid4().hex, **login(secure, **changes)) as project:
        project.write("labels", 1, "x" * 500_000)
        assert project.read("labels") == [1, "x" * 500_000]
    assert "Bootstrap complete" in caplog.text
    assert PASSWORD not in caplog.text + repr(project.options) + project.options.model_dump_json()


@pytest.mark.parametrize(
    ("listener", "login", "changes", "words"),
    [
        ("SASL_SSL", as_ann, {"kafka_password": f"not-{PASSWORD}"}, "refuses the login of 'ann' by plain"),
        ("SASL_SSL", as_ann, {"kafka_user": "eve", "kafka_sasl": "scram-sha-512"}, "login of 'eve'"),
        ("SASL_SSL", as_ann, {"kafka_user": None, "kafka_password": None}, "clients with no login"),
        ("SASL_SSL", as_ann, {"kafka_ca": None}, "certificate is not trusted"),
        ("SASL_SSL", as_ann, {"kafka_password": None}, "both --kafka-user and ALTEXT_KAFKA_PASSWORD"),
        ("SASL_SSL", as_ann, {"kafka_ca": "absent.pem"}, "Cannot read certificates from absent.pem"),
        (
            "SASL_PLAINTEXT",
            as_ann,
            {"kafka_tls": False, "kafka_sasl": "scram-sha-256"},
            "login of 'ann' by scram",
        ),
        # Unless it is told to, it sends no password in the clear.
        ("SASL_PLAINTEXT", as_ann, {"kafka_ca": None}, "No Kafka broker answered.*TLS and SASL"),
        ("SSL", with_certificate, {"kafka_key_password": None}, "Cannot use the certificate"),
    ],
)
def test_a_failed_login_names_its_cause_and_no_secret(secure, listener, login, changes, words):
    options = BusOptions(bus=secure.buses[listener], broker_wait=0, **login(secure, **changes))
    with pytest.raises(AltextError, match=words) as refusal:
        open_bus(options, threading.Event())
    assert PASSWORD not in str(refusal.value)


def test_a_certificate_for_another_name_is_not_trusted(secure):
    bus = secure.buses["SASL_SSL"].replace("127.0.0.1", "localhost")
    with pytest.raises(AltextError, match=r"not trusted.*Hostname mismatch"):
        open_bus(BusOptions(bus=bus, broker_wait=0, **as_ann(secure)), threading.Event())


def test_a_password_in_the_wrong_place_is_not_repeated(altext, tmp_path):
    (tmp_path / "list.yaml").write_text(f"kafka_password: [{PASSWORD}]")
    for mistake in (
        ("--bus", f"kafka://ann:{PASSWORD}@127.0.0.1:1"),
        (f"--kafka-password={PASSWORD}",),
        ("--config", "list.yaml"),
    ):
        assert PASSWORD not in altext.start("status", *mistake).ends(2).stderr


def test_an_administrators_topics_work_with_the_documented_rights_alone(altext, secure, program):
    def grant(kind, *operations, name="shop."):
        pattern = ResourcePattern(kind, name, ACLResourcePatternType.PREFIXED)
        rules = [ACL("User:bob", "*", each, ACLPermissionType.ALLOW, pattern) for each in operations]
        assert not secure.admin.create_acls(rules)["failed"]

    def create(**topics):
        layout = {name.replace("_", "."): {"configs": settings} for name, settings in topics.items()}
        secure.admin.create_topics(layout, wait_for_metadata=True)

    login = as_ann(secure, kafka_user="bob")
    options = BusOptions(bus=secure.buses["SASL_SSL"], project="shop", **login)
    grant(ResourceType.TOPIC, ACLOperation.READ, ACLOperation.WRITE)
    grant(ResourceType.TOPIC, ACLOperation.READ, name="tickets")
    grant(ResourceType.GROUP, ACLOperation.READ)
    grant(ResourceType.TRANSACTIONAL_ID, ACLOperation.WRITE)
    with pytest.raises(AltextError, match=r"will not create shop.labels, shop.predictions, .*administrator"):
        open_bus(options, threading.Event())

    create(tickets={}, shop_predictions={}, shop_rejects={}, shop_queries=FOR_EVER, shop_labels=FOR_EVER)
    create(shop_state={"cleanup.policy": "compact"})
    with pytest.raises(AltextError, match="Grant DescribeConfigs"):
        open_bus(options, threading.Event())
    open_bus(options.model_copy(update={"kafka_check_topics": False}), threading.Event()).close()

    grant(ResourceType.TOPIC, ACLOperation.DESCRIBE_CONFIGS)
    server = secure.open.removeprefix("kafka://")
    subprocess.run(
        [program("kcat"), "-P", "-b", server, "-t", "tickets"], input=b"My parcel is late.", check=True
    )
    env = {f"ALTEXT_{name.upper()}": str(value) for name, value in login.items()}
    where = ("--bus", options.bus, "--project", "shop")
    reading = ("--input-topic", "tickets", "--input-text", "@value", "--close-read", 0)
    learner = altext.run("learn", *where, *reading, "--exit-when-idle", 0.5, env=env)
    status = altext.run("status", *where, "--json", env=env)
    assert '"predictions":1,"queries":1' in status.stdout
    assert "Starts will get slower as shop.state grows" in learner.stderr
    assert PASSWORD not in learner.stderr + status.stderr + status.stdout
    assert "shop.reviews" not in secure.admin.list_topics()
