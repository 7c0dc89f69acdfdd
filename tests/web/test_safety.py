"""Who is let in, and what is refused. Every request goes to the test's own server, on loopback."""

import json
import socket

import pytest

from altext.text.identity import text_id
from altext_services.options import WebOptions
from altext_services.web.http.address import listen
from altext_services.web.http.guard import MOST_BODY_BYTES
from tests.web.serving import prepare

LABELS = {"labels": [{"text": "Fine", "label": "good"}]}
JSON = {"Content-Type": "application/json"}


def test_the_socket_is_on_loopback_and_holds_no_response_back():
    with listen(WebOptions(port=0)).listener as listener, socket.create_connection(listener.getsockname()):
        assert listener.getsockname()[0] == "127.0.0.1"
        with listener.accept()[0] as connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_by_default_only_this_machine_and_this_page_are_answered(sqlite_project, serve):
    server = serve("web", *sqlite_project.flags)
    assert server.link == server.url
    for host in ("localhost", f"LOCALHOST:{server.port}", "[::1]:9"):
        assert server.get("project", headers={"Host": host}).status_code == 200
    for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80", ""):
        for path in (server.url, "project"):
            assert server.get(path, headers={"Host": host}).status_code == 403
    for foreign in (
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert server.post("labels", json=LABELS, headers=foreign).status_code == 403
        assert server.get("exports/labels", headers=foreign).status_code == 403
    as_a_form = server.post("labels", content=json.dumps(LABELS), headers={"Content-Type": "text/plain"})
    assert as_a_form.status_code == 415
    assert server.post("labels", json=LABELS, headers={"Altext-Project": "another"}).status_code == 412
    assert sqlite_project.read("labels") == []
    assert server.post("labels", json=LABELS, headers={"Origin": server.url[:-1]}).status_code == 200

    for response in (server.get(server.url), server.get("nothing"), as_a_form):
        policy = response.headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("wider", [("--host", "0.0.0.0"), ("--public-name", "labels.example.test")])
def test_beyond_loopback_every_call_needs_the_token_that_was_made(sqlite_project, serve, wider):
    server = serve("web", *sqlite_project.flags, *wider)
    token = server.link.partition("#token=")[2]
    assert len(token) >= 32
    right = {"Authorization": f"Bearer {token}", "Host": "labels.example.test"}
    paths = server.get("openapi.json", headers=right).json()["paths"]
    assert {"/api/reviews", "/api/predictions", "/api/queries", "/api/labels"} <= paths.keys()
    for path, methods in paths.items():
        for method in methods:
            for wrong in (
                {},
                {"Authorization": f"Bearer {token[:-1]}"},
                {"Authorization": "Bearer é".encode()},
            ):
                assert (
                    server.request(method, server.url + path[1:], json={}, headers=wrong).status_code == 401
                )
    assert server.post("labels", json=LABELS, headers=right).status_code == 200


def test_a_token_of_your_own_is_required_and_never_printed(sqlite_project, serve, altext):
    server = serve("web", *sqlite_project.flags, env={"ALTEXT_TOKEN": "a-long-enough-token"})
    assert server.get("project").status_code == 401
    assert server.get("project", headers={"Authorization": "Bearer a-long-enough-token"}).status_code == 200
    assert "a-long-enough-token" not in server.running.stderr
    refusal = altext.refusal("web", env={"ALTEXT_TOKEN": "tiny"})
    assert "12 to 500" in refusal and "tiny" not in refusal
    assert "Choose another --port" in altext.refusal("web", *sqlite_project.flags, "--port", server.port)


def test_bad_requests_get_a_plain_reason_and_store_nothing(sqlite_project, serve):
    prepare(sqlite_project, ["one"])
    server, good = serve("web", *sqlite_project.flags), {"id": text_id("one"), "label": "good"}
    for path, body, status, words in [
        ("labels", {"labels": [good, good | {"label": "god"}]}, 422, "not one of the classes: good, bad"),
        ("labels", {"labels": [good, good | {"id": "stray"}]}, 404, "'stray'"),
        ("labels", {"labels": [good | {"text": "two"}]}, 422, "not that of the text"),
        ("labels", {"labels": [good | {"skip": True}]}, 422, "exactly one"),
        ("labels", {"labels": [good | {"anotator": "Ann"}]}, 422, "labels.0.anotator"),
        ("reviews", {"reviews": [{"text": "a", "label": "good"}]}, 422, "reviews.0.label"),
        ("reviews", {"reviews": [{"text": "a" * 100_001}]}, 422, "at most 100000"),
        ("reviews", {"reviews": [{"text": "a"}] * 1001}, 422, "at most 1000"),
        ("reviews", {"reviews": [{"text": "\ud800"}]}, 400, "not valid JSON"),
        ("reviews", {"reviews": [{"text": "a", "meta": {"n": float("nan")}}]}, 400, "not valid JSON"),
        ("reviews", b"[" * 100_000, 400, "not valid JSON"),
        ("reviews", b" " * (MOST_BODY_BYTES + 1), 413, "at most 4,000,000 bytes"),
        ("reviews", iter([b" " * MOST_BODY_BYTES, b"{}"]), 413, "at most 4,000,000 bytes"),
        ("queries/claim", {"annotator": " "}, 422, "annotator"),
        ("classes", {"action": "add", "name": "Good"}, 409, "already"),
        ("classes", {"action": "merge", "name": "good", "to": "bad"}, 409, "at least two"),
        ("classes", {"action": "rename", "name": "good"}, 409, "'to'"),
    ]:
        response = server.post(
            path, content=json.dumps(body) if isinstance(body, dict) else body, headers=JSON
        )
        assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text
    assert (sqlite_project.read("labels"), len(sqlite_project.read("reviews"))) == ([], 1)
    assert "Traceback" not in server.running.stderr
