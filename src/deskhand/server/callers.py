"""Serving a paired device: in its name, on record, and only for as long as it stays paired."""

import asyncio
import time
from collections import deque
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskhand.core.devices import Paired
from deskhand.desk.desk import Desk
from deskhand.desk.devices import pairing
from deskhand.desk.service import carrying_on
from deskhand.store.bell import EVERY

REVOKED = "This device has been revoked. Pair it again to go on."
_TRIES, _TRIES_SECONDS, _TRIES_KEPT = 5, 60, 10_000
_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_WITHOUT_A_RING = 30


class Tries:
    """At pairing, by the address that they come from."""

    def __init__(self) -> None:
        self._made: deque[tuple[float, str]] = deque(maxlen=_TRIES_KEPT)

    def allow(self, client: str) -> bool:
        while self._made and self._made[0][0] < time.monotonic() - _TRIES_SECONDS:
            self._made.popleft()
        if sum(each == client for _, each in self._made) >= _TRIES:
            return False
        self._made.append((time.monotonic(), client))
        return True

    def forgive(self, client: str) -> None:
        self._made = deque((each for each in self._made if each[1] != client), _TRIES_KEPT)


async def serve(app: ASGIApp, desk: Desk, device: Paired, scope: Scope, receive: Receive, send: Send) -> None:
    """A change that has begun is finished. Whatever only reads ends with the pairing."""
    pairing.note_seen(desk, device)
    with desk.acting_as(pairing.actor(desk, device)):
        if scope.get("method") == "GET":
            await _until_revoked(app, desk, device, scope, receive, send)
        else:
            await app(scope, receive, send)


async def _until_revoked(
    app: ASGIApp, desk: Desk, device: Paired, scope: Scope, receive: Receive, send: Send
) -> None:
    begun: list[Headers] = []

    async def noting(message: Message) -> None:
        if message["type"] == "http.response.start":
            begun.append(Headers(scope=message))
        await send(message)

    try:
        async with asyncio.timeout(None) as end:
            watcher = asyncio.create_task(_end_when_revoked(desk, device, end))
            try:
                await app(scope, receive, noting)
            finally:
                watcher.cancel()
    except TimeoutError:
        if not end.expired():
            raise
        if not begun:
            await JSONResponse({"detail": REVOKED}, 401)(scope, receive, send)
        elif "content-length" not in begun[0]:  # A download is left unfinished, so that it fails.
            await send({"type": "http.response.body"})


async def _end_when_revoked(desk: Desk, device: Paired, end: asyncio.Timeout) -> None:
    rung = asyncio.Event()
    await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)  # Most answers are over by then.
    with desk.bell.listening(EVERY, lambda _: rung.set()):
        while True:
            rung.clear()
            with carrying_on():
                if device not in await desk.devices.current():
                    end.reschedule(0)
                    return
                pairing.note_seen(desk, device)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            with suppress(TimeoutError):
                await asyncio.wait_for(rung.wait(), _SECONDS_WITHOUT_A_RING)
