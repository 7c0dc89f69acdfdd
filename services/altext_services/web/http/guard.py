"""What every request must pass before the application sees it, and the headers on every response."""

import secrets
from http import HTTPStatus
from urllib.parse import urlsplit

from pydantic_core import from_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from altext_services.web.http.address import Address
from altext_services.web.refusal import Refusal

MOST_BODY_BYTES = 4_000_000
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
READING = ("GET", "HEAD")


class Guard:
    def __init__(self, app: ASGIApp, address: Address, identity: str) -> None:
        self._app, self._address, self._identity = app, address, identity

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_api = scope["path"].startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS | {"Cache-Control": "no-store" if is_api else "no-cache"})
                if message["status"] == HTTPStatus.UNAUTHORIZED:
                    headers["WWW-Authenticate"] = "Bearer"
            await send(message)

        request = Request(scope, receive)
        try:
            self._check_host(request.headers)
            # The page's own files hold nothing of the project, and anybody may link to them.
            if is_api or request.method not in READING:
                self._check_site(request.headers)
                self._check_token(request.headers)
                self._check_project(request.headers)
            if request.method not in READING:
                receive = _replaying(await _json_body(request), receive)
        except Refusal as refusal:
            await JSONResponse({"detail": str(refusal)}, refusal.status)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        else:
            await self._app(scope, receive, send_with_headers)

    def _check_host(self, headers: Headers) -> None:
        """Else a web site could point its own name at this machine, and so read the page as its own."""
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._address.names is not None and name not in self._address.names:
            raise Refusal(
                HTTPStatus.FORBIDDEN, "The page does not answer to this host name. See --public-name."
            )

    def _check_site(self, headers: Headers) -> None:
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        try:
            is_foreign = origin is not None and urlsplit(origin).netloc != headers.get("host")
        except ValueError:
            is_foreign = True
        # A proxy may rewrite the Host, so the browser's own word comes first where there is one.
        if site not in ("same-origin", "none") if site else is_foreign:
            raise Refusal(HTTPStatus.FORBIDDEN, "Requests from other web sites are refused.")

    def _check_token(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        token = self._address.token
        if token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode())
        ):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "This needs the token, as 'Authorization: Bearer TOKEN'.")

    def _check_project(self, headers: Headers) -> None:
        """A tab that was left open must not label the next project that is served on its port."""
        if headers.get("altext-project", self._identity) != self._identity:
            raise Refusal(
                HTTPStatus.PRECONDITION_FAILED, "Another project is served here now. Reload the page."
            )


async def _json_body(request: Request) -> bytes:
    too_large = Refusal(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request has at most {MOST_BODY_BYTES:,} bytes."
    )
    if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
        raise too_large
    # No form can send this type, and no other site's script can without asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON, with 'Content-Type: application/json'.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BODY_BYTES:
            raise too_large
    try:
        # As strict as the bus's readers, where Python's own parser would let NaN and half a letter through.
        from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, f"The request is not valid JSON: {error}.") from None
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
