"""A line for each request, without the visitor's address unless that is asked for, and never with a key."""

import logging
from time import perf_counter
from urllib.parse import parse_qsl, urlencode

from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)


class RequestLog:
    def __init__(self, app: ASGIApp, with_addresses: bool) -> None:
        self.app = app
        self.with_addresses = with_addresses

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()

        async def send_and_log(message: Message) -> None:
            if message["type"] == "http.response.start":
                parameters = parse_qsl(scope["query_string"].decode(errors="replace"))
                query = urlencode([(name, value) for name, value in parameters if name != "key"])
                log.info(
                    "%s%s %s%s %d %.1f ms",
                    f"{scope['client'][0]} " if self.with_addresses else "",
                    scope["method"],
                    scope["raw_path"].decode(errors="replace"),
                    query and f"?{query}",
                    message["status"],
                    (perf_counter() - started) * 1000,
                )
            await send(message)

        await self.app(scope, receive, send_and_log)
