"""What every request has to pass before any route sees it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskhand.computers.protocol import LINK_PATH
from deskhand.server.credentials import Credentials

LARGEST_JSON = 8 << 20
BYTES = "application/octet-stream"
"""An upload of this type is streamed, and has a limit of its own."""

_NAMES = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, credentials: Credentials) -> None:
        self._app, self._credentials = app, credentials

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif refusal := self._refusal(scope):
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, with_headers)
        else:
            await self._app(scope, _limited(scope, receive), with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers, path = Headers(scope=scope), scope["path"]
        # Any port, as a tunnel may change it. A rebound DNS name is what this keeps out.
        name, colon, port = (host := headers.get("host", "").lower()).rpartition(":")
        if (name if colon and port.isdigit() else host) not in _NAMES:
            return 403, "Deskhand answers only at this computer's own address."
        if any(origin.lower() != f"http://{host}" for origin in headers.getlist("origin")):
            return 403, "A page from elsewhere cannot call Deskhand."
        if not path.startswith("/api/") or path == "/api/health":
            return None
        if (scope["type"], path) == ("websocket", LINK_PATH):
            return None  # It wants a computer's credential, which opens nothing else.
        scheme, _, given = headers.get("authorization", "").partition(" ")
        signing_in = (scope.get("method"), path) == ("POST", "/api/sign-in")
        if scheme.lower() == "bearer" and (
            self._credentials.is_token(given) or (signing_in and self._credentials.spend(given))
        ):
            return None
        return 401, "Send `Authorization: Bearer TOKEN`, or run `deskhand` to open the app signed in."


def _limited(scope: Scope, receive: Receive) -> Receive:
    left = LARGEST_JSON

    async def counting() -> Message:
        nonlocal left
        message = await receive()
        if (left := left - len(message.get("body", b""))) < 0:
            raise HTTPException(413, f"A request has at most {LARGEST_JSON >> 20} MB.")
        return message

    streamed = scope["path"].endswith("/uploads") and Headers(scope=scope).get("content-type") == BYTES
    return receive if streamed else counting
