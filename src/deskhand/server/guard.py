"""What every request has to pass before any route sees it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskhand.computers.protocol import LINK_PATH
from deskhand.core.accounts import ROLES
from deskhand.core.devices import Paired
from deskhand.core.errors import DeskhandError
from deskhand.desk import codes
from deskhand.desk.devices import pairing
from deskhand.desk.organisation import tokens
from deskhand.desk.organisation.services import Services
from deskhand.desk.service import carrying_on
from deskhand.server import callers, entrance
from deskhand.server.credentials import Credentials

LARGEST_JSON = 8 << 20
BYTES = "application/octet-stream"
"""An upload of this type is streamed, and has a limit of its own."""

_NAMES = ("127.0.0.1", "localhost", "[::1]")
_SIGNED_OUT = "Send `Authorization: Bearer TOKEN`, or run `deskhand` to open the app signed in."
_UNPAIRED = "This device is not paired. Get a code with `deskhand device pair` on the hub."
_UNCHECKED = "The credential could not be checked. Run `deskhand doctor` on the hub."
_CHANGING = ("POST", "PUT", "PATCH", "DELETE")
_UNNOTED = re.compile(
    "/api/(tasks|notices|recordings|sign-in|dictation)(/.*)?|/api/schedules/forecast|/api/[a-z]+/offers"
)
_HEADERS = {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "permissions-policy": "microphone=(self), display-capture=(self), camera=()",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, services: Services, credentials: Credentials) -> None:
        self._app, self._services, self._credentials = app, services, credentials
        self._service = services.root
        self._tries = callers.Tries()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def answering(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if message["status"] < 300:
                    await self._note(scope)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        scope["service"], scope["roles"] = self._service, ROLES
        try:
            _check_address(scope)
            device = None if _is_open(scope) else await self._caller(scope)
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code)(scope, receive, answering)
        except DeskhandError:  # Its words name files, and the caller may be anyone.
            await JSONResponse({"detail": _UNCHECKED}, 409)(scope, receive, answering)
        else:
            ends = scope, _limited(scope, receive), answering
            await (
                callers.serve(self._app, self._service.desk, device, *ends) if device else self._app(*ends)
            )

    async def _caller(self, scope: Scope) -> Paired | None:
        """None is the owner, whose token and codes count only at the hub's own port."""
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        given, outside = given if scheme.lower() == "bearer" else "", "entrance" in scope
        signing_in = (scope.get("method"), scope["path"]) == ("POST", "/api/sign-in")
        if not outside and (
            self._credentials.is_token(given) or (signing_in and self._credentials.spend(given))
        ):
            scope["token"] = self._credentials.token
            return None
        if account := await tokens.holder(self._service.desk, given):
            scope["service"], scope["roles"] = await self._services.of(account), account.roles
            scope["token"] = given
            return None
        if signing_in and codes.is_one(given):
            given = await self._pair(scope, given)
        if not (device := await pairing.holder(self._service.desk, given)):
            raise HTTPException(401, _UNPAIRED if outside else _SIGNED_OUT)
        scope["token"] = given
        return device

    async def _pair(self, scope: Scope, code: str) -> str:
        if not self._tries.allow(client := entrance.client(scope)):
            raise HTTPException(429, "Too many wrong codes. Wait a minute, and try again.")
        if not (
            token := await pairing.pair(self._service.desk, code, Headers(scope=scope).get("user-agent", ""))
        ):
            raise HTTPException(401, "That code is wrong, used or too old. Get a new one.")
        self._tries.forgive(client)
        return token

    async def _note(self, scope: Scope) -> None:
        """A change to anything but a task, which has its own events and its own stream."""
        if scope.get("method") in _CHANGING and not _UNNOTED.fullmatch(scope["path"]):
            with carrying_on():
                await pairing.note_call(scope["service"].desk, f"{scope['method']} {scope['path']}")
            scope["service"].note_edit()


def _check_address(scope: Scope) -> None:
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    if outer := scope.get("entrance"):
        if not entrance.is_secure(scope, outer):
            raise HTTPException(
                403, "Deskhand answers here only by https, through a proxy in remote.proxies."
            )
        if host.removesuffix(":443") != outer.host:
            raise HTTPException(403, "Deskhand answers here only at remote.url. A proxy has to pass Host on.")
    else:
        # Any port, as a tunnel may change it. A rebound DNS name is what this keeps out.
        name, colon, port = host.rpartition(":")
        if (name if colon and port.isdigit() else host) not in _NAMES:
            raise HTTPException(403, "Deskhand answers only at this computer's own address.")
    if any(each.lower() != (outer.url if outer else f"http://{host}") for each in headers.getlist("origin")):
        raise HTTPException(403, "A page from elsewhere cannot call Deskhand.")


def _is_open(scope: Scope) -> bool:
    """A link wants a computer's credential, which opens nothing else."""
    path = scope["path"]
    return (
        not path.startswith("/api/")
        or path == "/api/health"
        or (scope["type"], path) == ("websocket", LINK_PATH)
    )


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
