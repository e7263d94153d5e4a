"""Google's clients send a long GET as a POST, with its query string, and so the key, as the body."""

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from frontend.web.api import json_error

LONGEST_BODY = 1 << 16  # bytes


class MethodOverride:
    """Turns such a request back into a GET. It goes outside the gate, which must see the key."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or (b"x-http-method-override", b"GET") not in scope["headers"]:
            return await self.app(scope, receive, send)
        body = b""
        try:
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > LONGEST_BODY:
                    refusal = json_error(413, f"The request is longer than {LONGEST_BODY:,} bytes.")
                    return await refusal(scope, receive, send)
        except ClientDisconnect:
            return None
        query_string = b"&".join(filter(None, [scope["query_string"], body]))
        return await self.app({**scope, "method": "GET", "query_string": query_string}, receive, send)
