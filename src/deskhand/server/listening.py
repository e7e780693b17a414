"""The server's process: one for a data folder, on loopback."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

import uvicorn
from filelock import FileLock, Timeout
from starlette.types import ASGIApp

from deskhand.core.errors import DeskhandError
from deskhand.desk.desk import Desk
from deskhand.desk.service import Service
from deskhand.server.app import whole
from deskhand.server.credentials import Credentials, owner_token

USUAL_PORT = 7431


class AlreadyServing(DeskhandError):
    def __init__(self, url: str) -> None:
        super().__init__(f"Deskhand is already running at {url}.")
        self.url = url


async def serve(port: int | None, on_ready: Callable[[str, Credentials], None], *, works: bool) -> None:
    """Until a signal. With no `port` the usual one, where the browser keeps its sign-in, or else any."""
    async with Desk("app") as desk:
        (run := desk.folders.data / "run").mkdir(exist_ok=True)
        lock, address = FileLock(run / "server.lock", timeout=0), run / "server"
        # Two that start together take turns, so that the address is never an earlier server's.
        with FileLock(run / "starting.lock"):
            try:
                lock.acquire()
            except Timeout:
                raise AlreadyServing(address.read_text("ascii")) from None
            listener = _listen(port)
            address.write_text(url := f"http://127.0.0.1:{listener.getsockname()[1]}", "ascii")
        service, credentials = Service(desk, works=works), Credentials(owner_token(desk.folders))
        server = _Server(whole(service, credentials), lambda: on_ready(url, credentials))
        with listener, server.capture_signals():
            async with service.working():
                await server.serve([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", USUAL_PORT))
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise DeskhandError(f"Port {port} cannot be used: {cause}. Give another with --port.") from None


class _Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, on_ready: Callable[[], None]) -> None:
        options: dict[str, Any] = {"lifespan": "off", "proxy_headers": False, "timeout_graceful_shutdown": 3}
        super().__init__(uvicorn.Config(app, log_level="warning", **options))
        self._on_ready, self._loop, self._ending = on_ready, asyncio.get_running_loop(), asyncio.Event()

    async def main_loop(self) -> None:
        """Uvicorn's own wakes ten times a second."""
        self._on_ready()
        await self._ending.wait()
        # A stream of events never ends by itself.
        for connection in list(self.server_state.connections):
            connection.transport.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._loop.call_soon_threadsafe(self._ending.set)
