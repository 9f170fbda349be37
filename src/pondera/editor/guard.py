"""The one door through which every page, file and socket of the editor is reached."""

from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Vue compiles its templates in the page, which needs eval.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
_REFUSAL = "Open the address that 'pondera edit' printed, with its token."


class Guard:
    """Let in only a request for our own host, from our own origin, with the launch's token."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self._token = app, token
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self._cookie = f"pondera-{port}"  # a browser shares cookies among a host's ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                headers.append("Set-Cookie", cookie)
                headers["Content-Security-Policy"] = _POLICY
                headers["Referrer-Policy"] = "same-origin"
            await send(message)

        if scope["type"] == "lifespan" or self._admits(HTTPConnection(scope)):
            await self.app(scope, receive, with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    def _admits(self, request: HTTPConnection) -> bool:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        token = request.query_params.get("token") or request.cookies.get(self._cookie, "")
        is_ours = host in self._hosts and origin in (None, f"http://{host}")
        return is_ours and compare_digest(token.encode(errors="replace"), self._token.encode())
