"""The socket that the page listens on, and what that asks of its visitors."""

import ipaddress
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from altext.errors import AltextError
from altext_services.options.web import DEFAULT_PORT, WebOptions


@dataclass(frozen=True)
class Address:
    listener: socket.socket
    url: str
    token: str | None
    token_is_new: bool
    names: frozenset[str] | None
    """The Host headers to accept. None is any, where people may know the machine by any name."""

    @property
    def link(self) -> str:
        """Browsers send no fragment to a server, so the token stays out of a proxy's log."""
        return f"{self.url}#token={quote(self.token, safe='')}" if self.token else self.url

    @property
    def printable(self) -> str:
        """A token that the user chose is never printed."""
        return self.link if self.token_is_new else self.url


def listen(options: WebOptions) -> Address:
    listener = _bind(options.host, options.port)
    # Connections inherit this. Without it, each response's body waits 40 ms for its headers to be confirmed.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    bound, port = listener.getsockname()[:2]
    ip = ipaddress.ip_address(bound)
    token = options.token.get_secret_value() if options.token else None
    is_new = token is None and (not ip.is_loopback or options.public_name is not None)
    own = {"localhost", "127.0.0.1", "::1", bound, options.host, options.public_name or options.host}
    host = options.public_name or ("localhost" if ip.is_unspecified else options.host)
    return Address(
        listener,
        f"http://{f'[{host}]' if ':' in host else host}:{port}/",
        secrets.token_urlsafe(24) if is_new else token,
        is_new,
        frozenset(map(str.lower, own)) if ip.is_loopback or options.public_name else None,
    )


def _bind(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError, TypeError):
            return socket.create_server((host, DEFAULT_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise AltextError(
            f"Cannot listen on {host}:{port or DEFAULT_PORT}: {cause}. Choose another --port or --host."
        ) from None
