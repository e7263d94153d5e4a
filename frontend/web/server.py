"""Runs the site on Uvicorn until it is stopped."""

import gc
import logging
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from time import sleep

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from frontend.search.engine import SearchEngine
from frontend.web.app import create_app
from frontend.web.service import Service
from frontend.web.settings import ServeSettings
from index_builder.errors import NoIndexError, OrbwebError

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"dated": {"format": "%(asctime)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "dated"}},
    "loggers": {
        "frontend.web": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["stderr"], "level": "ERROR", "propagate": False},
    },
}
GIL_TURN_SECONDS = 0.0005  # how long a slow query's thread may keep the event loop waiting; 5 ms otherwise

log = logging.getLogger(__name__)


def run_server(
    listener: socket.socket,
    settings: ServeSettings,
    open_engine: Callable[[], SearchEngine],
    on_ready: Callable[[], object],
) -> None:
    service = Service(settings, open_engine)
    with suppress(NoIndexError):  # any other fault ends the command here, with its cause
        service.engine().warm_up()
    on_loopback = ip_address(listener.getsockname()[0]).is_loopback
    is_alone = settings.workers == 1
    config = uvicorn.Config(
        partial(_start_worker, service if is_alone else None, settings, open_engine, on_loopback),
        factory=True,
        workers=settings.workers,
        loop="uvloop",
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=LOGGING,
        access_log=False,
        server_header=False,
        proxy_headers=settings.log == "addresses",
        timeout_graceful_shutdown=5,
        timeout_worker_healthcheck=60,
    )
    threading.Thread(target=_report_problems, args=[service], daemon=True).start()
    on_ready()
    if is_alone:
        uvicorn.Server(config).run([listener])
    else:
        Multiprocess(config, [listener]).run()


def _report_problems(service: Service) -> None:
    """A bad blacklist line or a half-copied generation fails no request, so only the log can tell of it."""
    reported: list[str] = []
    while True:
        try:
            problems = service.engine().problems
        except OrbwebError as error:
            problems = [str(error)]
        if problems != reported:
            for problem in problems[:10]:
                log.warning("Warning: %s", problem)
            reported = problems
        sleep(1)


def _start_worker(
    service: Service | None,
    settings: ServeSettings,
    open_engine: Callable[[], SearchEngine],
    on_loopback: bool,
) -> ASGIApp:
    service = service or Service(settings, open_engine)
    with suppress(OrbwebError):  # each request will say so
        service.engine().warm_up()
    sys.setswitchinterval(GIL_TURN_SECONDS)
    gc.freeze()  # or each full collection would walk all of Numba's objects while requests wait
    gc.set_threshold(2000, 10, 10)  # many short pauses, rather than the few long ones that suit a command
    return create_app(service, on_loopback)
