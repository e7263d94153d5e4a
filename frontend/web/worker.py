"""A process that answers requests, on Uvicorn."""

import gc
import logging.config
import signal
import socket
import sys
from functools import partial
from ipaddress import ip_address
from multiprocessing.connection import Connection
from pathlib import Path

import uvicorn

from frontend.search.engine import SearchEngine
from frontend.web.app import create_app
from frontend.web.reloader import Reloader
from frontend.web.service import Service
from frontend.web.settings import HUNG_SECONDS, LOGGING, ServeSettings
from index_builder.collection import Collection
from index_builder.errors import NoIndexError, OrbwebError

SWITCH_INTERVAL = 0.0005  # how long a slow query's thread may keep the event loop waiting; 5 ms otherwise


def serve(
    descriptor: int, settings: ServeSettings, paths: list[Path | None], is_first: bool, parent: Connection
) -> None:
    """Sends the parent the fault that prevents searching, or None. It then serves in either case."""
    logging.config.dictConfig(LOGGING)
    listener = socket.socket(fileno=descriptor)
    output, blacklists, ignore = paths
    open_engine = partial(SearchEngine.open, output, blacklists, ignore, follow=False)
    reloader = Reloader(
        open_engine, _collect_garbage, logs_problems=is_first, expects_index=not settings.admin
    )
    collection = Collection(output, blacklists, ignore) if settings.admin else None
    service = Service(settings, reloader, ip_address(listener.getsockname()[0]).is_loopback, collection)
    config = uvicorn.Config(
        create_app(service),
        loop="uvloop",
        http="httptools",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=settings.log == "addresses",
        timeout_graceful_shutdown=2,
        callback_notify=_postpone_alarm,
        timeout_notify=1,
    )
    gc.disable()  # loading Numba makes so many objects that collections would slow it down
    reloader.reload()
    parent.send(_fault(service))
    sys.setswitchinterval(SWITCH_INTERVAL)
    _collect_garbage()
    gc.set_threshold(2000, 10, 10)  # many short pauses, rather than a few long ones
    gc.enable()
    with reloader.running():
        uvicorn.Server(config).run([listener])


def _collect_garbage() -> None:
    """What survives is frozen, or every later collection would walk all of Numba's objects while requests wait."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _fault(service: Service) -> OrbwebError | None:
    try:
        service.check_privacy()
        service.reloader.engine()
    except NoIndexError:
        pass
    except OrbwebError as error:
        return error
    return None


async def _postpone_alarm() -> None:
    """If the event loop hangs, the alarm ends this process, and the parent starts another."""
    signal.alarm(HUNG_SECONDS)
