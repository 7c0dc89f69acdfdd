"""What /healthz and /readyz report. Each service has a thread of its own, and speaks for itself from it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from altext_services.timer import Timer

# Far longer than any wait for the bus, all of which have limits.
HUNG_SECONDS = 300.0


@dataclass
class _Service:
    name: str
    trouble: str | None = "is starting"
    silence: Timer | None = None


_services: dict[int, _Service] = {}


@contextmanager
def watching(name: str) -> Iterator[None]:
    _services[threading.get_ident()] = _Service(name)
    try:
        yield
    finally:
        del _services[threading.get_ident()]


def beat(trouble: str | None = None) -> None:
    """This thread's service is alive, and ready unless `trouble` says why not. It must beat again soon."""
    if service := _services.get(threading.get_ident()):
        service.trouble, service.silence = trouble, Timer(HUNG_SECONDS)


def interrupted(cause: Exception) -> None:
    if service := _services.get(threading.get_ident()):
        service.trouble = f"was interrupted: {cause}"
        if service.silence:
            service.silence.reset()


def hung() -> list[str]:
    """Why a restart would help, if it would. It would not bring a broker back."""
    return [
        f"The {service.name} has done nothing for {HUNG_SECONDS:g} seconds."
        for service in list(_services.values())
        if service.silence and service.silence.expired
    ]


def unready() -> list[str]:
    if not (services := list(_services.values())):
        return ["The service is loading, or waiting for the bus."]
    return hung() + [f"The {each.name} {each.trouble}." for each in services if each.trouble]


def with_pages(app: WSGIApplication) -> WSGIApplication:
    def serve(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if not (check := {"/healthz": hung, "/readyz": unready}.get(request["PATH_INFO"].rstrip("/"))):
            return app(request, respond)
        problems = check()
        respond("503 Service Unavailable" if problems else "200 OK", [("Content-Type", "text/plain")])
        return [f"{line}\n".encode() for line in problems or ["ok"]]

    return serve
