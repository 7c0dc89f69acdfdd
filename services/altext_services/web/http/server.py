"""Serves a site's page and API."""

import gc
import logging
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from importlib import metadata
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from altext.errors import AltextError
from altext_services.bus import open_bus
from altext_services.bus.contract import BusError
from altext_services.options import Settings
from altext_services.project.encoders import EncoderLoader
from altext_services.project.index import open_index
from altext_services.web.http.address import Address
from altext_services.web.http.api import labeling_routes, project_routes, stream_routes
from altext_services.web.http.guard import Guard
from altext_services.web.refusal import Refusal
from altext_services.web.shapes import Problem
from altext_services.web.site import Site

# A request gives up the interpreter many times, and each time would wait this long behind a busy thread.
SWITCH_SECONDS = 0.0005
# Reading the log makes objects by the thousand, and no cycles.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def make_app(site: Site, address: Address) -> Guard:
    app = FastAPI(
        title="altext",
        version=metadata.version("altext"),
        description="Submit reviews, get predictions, fetch queries and post labels.",
        openapi_url="/api/openapi.json",
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    # The guard checks the token. This only describes it.
    described = [Depends(HTTPBearer(auto_error=False))] if address.token else []
    for routes in (stream_routes, labeling_routes, project_routes):
        app.include_router(
            routes(site), prefix="/api", dependencies=described, responses={"default": {"model": Problem}}
        )
    app.mount("/", StaticFiles(directory=Path(__file__).parent.with_name("static"), html=True))
    for kind in (Refusal, RequestValidationError, AltextError, BusError):
        app.add_exception_handler(kind, _explain)
    return Guard(app, address, site.identity)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"][1:] or problem["loc"]))[:200]
        detail = f"{field}: {problem['msg'].removeprefix('Value error, ')}"
        return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)
    status = error.status if isinstance(error, Refusal) else HTTPStatus.SERVICE_UNAVAILABLE
    return JSONResponse({"detail": str(error)}, status)


@contextmanager
def serving(
    settings: Settings,
    address: Address,
    stop: threading.Event,
    *,
    source: str | None = None,
    beside: Sequence[Callable[[], None]] = (),
) -> Iterator[Site]:
    """Serve until the block ends. If a part fails, or one of the duties `beside` it, `stop` is set."""
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    with (
        closing(address.listener),
        closing(open_bus(settings, stop)) as bus,
        closing(open_index(settings)) as index,
        EncoderLoader() as encoders,
    ):
        site = Site(settings, bus, index, encoders, stop, source)
        config = uvicorn.Config(
            make_app(site, address),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        # Every stray probe of the port would otherwise be a line on the terminal.
        logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
        server = uvicorn.Server(config)
        duties = [*site.duties(), *beside, lambda: server.run([address.listener])]
        with ThreadPoolExecutor(len(duties)) as threads:
            running = [threads.submit(duty) for duty in duties]
            for each in running:
                each.add_done_callback(lambda done: stop.set() if done.exception() else None)
            try:
                yield site
            finally:
                stop.set()
                server.should_exit = True
        for each in running:
            # That is how a duty ends which was still waiting for the bus.
            with suppress(KeyboardInterrupt):
                each.result()
