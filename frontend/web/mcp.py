"""`/mcp`: the assistants' tools over HTTP. It keeps no sessions, so any worker can answer any request."""

import asyncio
from importlib.util import find_spec
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from frontend.assistants import NEEDS_EXTRA
from frontend.web.api import json_error
from frontend.web.scheduler import Result
from frontend.web.service import EngineWork, Service

if TYPE_CHECKING:
    from mcp.server.mcpserver import Context
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

LONGEST_REQUEST = 1 << 16  # bytes


class McpEndpoint:
    """The SDK takes a second to load, so that waits for the first request, and is done in a thread."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._manager: StreamableHTTPSessionManager | None = None
        self._starting = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._service.check_privacy(Request(scope))
        self._service.reloader.engine()  # a missing or damaged index gets the same answer as on other routes
        if not self._manager and not find_spec("mcp"):
            failure = json_error(501, NEEDS_EXTRA)
            return await failure(scope, receive, send)
        async with self._starting:
            manager = self._manager = self._manager or await self._start()
        return await manager.handle_request(scope, receive, send)

    async def _start(self) -> "StreamableHTTPSessionManager":
        manager, started = await asyncio.to_thread(self._create_manager), asyncio.Event()

        async def run_until_exit() -> None:
            async with manager.run():
                started.set()
                await asyncio.Future()

        self._running = asyncio.create_task(run_until_exit())
        await started.wait()
        return manager

    def _create_manager(self) -> "StreamableHTTPSessionManager":
        from mcp.server.transport_security import TransportSecuritySettings

        from frontend.assistants.tools import create_server

        settings = self._service.settings
        server = create_server(settings.name, self._run)
        server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=LONGEST_REQUEST,
            transport_security=TransportSecuritySettings(
                validate_host=False,  # the gate has done that
                allowed_origins=[*settings.allow_origins],
            ),
        )
        return server.session_manager

    async def _run(self, context: "Context", work: EngineWork[Result], *, reads_page: bool) -> Result:
        request = context.request_context.request
        assert isinstance(request, Request)
        return await (self._service.read if reads_page else self._service.search)(request, work)
