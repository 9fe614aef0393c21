"""What keeps the dashboard to this computer, beyond its listening on the loopback address.

Any site that is open in a browser can send requests to that address, or point a name of its own at it. So a
request must name this computer as its host, and come from no page but ours.
"""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOCAL = ("127.0.0.1", "localhost")
# The browser then loads nothing from elsewhere. Solara has inline scripts, and Vue compiles its templates.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


def guarded(app: ASGIApp) -> ASGIApp:
    """The app, closed to other sites, and with pages that cannot reach any."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan" or _is_ours(Headers(scope=scope)):
            await app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("Open the address that `fmie serve` printed.", 403)(scope, receive, send)

    return guard


def _is_ours(headers: Headers) -> bool:
    """The port is left free, so that it can be forwarded."""
    host = headers.get("host", "")
    return host.partition(":")[0] in _LOCAL and headers.get("origin", f"http://{host}") == f"http://{host}"
