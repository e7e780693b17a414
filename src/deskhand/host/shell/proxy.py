"""The sandbox's only way out: an HTTP proxy that serves one command."""

import asyncio
import socket
import sys
from contextlib import suppress

from deskhand.core import fencing
from deskhand.host.shell.confinement import MayReach
from deskhand.host.shell.proxy_http import Refusal, Request, pass_all, pass_body, pass_response, read_request
from deskhand.host.shell.proxy_route import NotGranted, Route, open_route

MAX_CONNECTIONS = 64
_MAX_REFUSED = 50
_REQUEST_SECONDS = 30
_BROKEN = (OSError, EOFError, asyncio.LimitOverrunError)


class Proxy:
    def __init__(self, door: socket.socket, may_reach: MayReach, most: int | None = None) -> None:
        """`door` is a listening socket, or a unix socket over which one will arrive."""
        self.refused: list[str] = []
        self._may_reach, self._most = may_reach, most or MAX_CONNECTIONS
        self._exchanges: set[asyncio.Task[None]] = set()
        self._serving = asyncio.create_task(self._serve(door))

    async def close(self) -> None:
        tasks = [self._serving, *self._exchanges]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    async def _serve(self, door: socket.socket) -> None:
        door.setblocking(False)
        with door if door.family == socket.AF_INET else await _receive_listener(door) as listener:
            while True:
                # Further connections wait in the kernel's queue, where they cost this process nothing.
                if len(self._exchanges) >= self._most:
                    await asyncio.wait(self._exchanges, return_when=asyncio.FIRST_COMPLETED)
                if sys.platform == "win32":  # Its event loop cannot watch a socket.
                    self._begin((await asyncio.get_running_loop().sock_accept(listener))[0])
                    continue
                await _readable(listener)
                with suppress(BlockingIOError, ConnectionError):
                    self._begin(listener.accept()[0])

    def _begin(self, client: socket.socket) -> None:
        exchange = asyncio.create_task(self._exchange(client))
        self._exchanges.add(exchange)
        exchange.add_done_callback(self._exchanges.discard)
        exchange.add_done_callback(lambda _: client.close())

    async def _exchange(self, client: socket.socket) -> None:
        reader, writer = await asyncio.open_connection(sock=client)
        try:
            with suppress(*_BROKEN):
                try:
                    await self._relay(reader, writer)
                except Refusal as refusal:
                    await _refuse(refusal, reader, writer)
                writer.close()
                await writer.wait_closed()
        finally:
            _drop(writer)

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async with asyncio.timeout(_REQUEST_SECONDS):
            request = await read_request(reader)
        try:
            route = await open_route(request, self._may_reach)
        except NotGranted:
            name = request.host if request.port in (80, 443) else f"{request.host}:{request.port}"
            if name not in self.refused and len(self.refused) < _MAX_REFUSED:
                self.refused.append(name)
            raise
        try:
            await _pass_both_ways(request, route, reader, writer)
        finally:
            _drop(route.writer)


async def _pass_both_ways(
    request: Request, route: Route, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    if request.tunnel:
        writer.write(b"HTTP/1.1 200 Connected\r\n\r\n")
    question = asyncio.create_task(_send(request, reader, route.writer))
    try:
        await (pass_all if request.tunnel else pass_response)(route.reader, writer)
        if request.tunnel:
            await question
            route.writer.close()
            await route.writer.wait_closed()
    finally:
        question.cancel()


async def _send(request: Request, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    try:
        await (pass_all(source, sink) if request.tunnel else pass_body(request, source, sink))
    except _BROKEN:
        # Or the host would wait for the rest, and the proxy for its answer.
        _drop(sink)


async def _refuse(refusal: Refusal, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    writer.write(refusal.answer)
    writer.write_eof()
    # Closing with part of the request unread would reset the connection, and the reason would be lost.
    async with asyncio.timeout(_REQUEST_SECONDS):
        while await reader.read(64 * 1024):
            pass


def _drop(writer: asyncio.StreamWriter) -> None:
    if not writer.is_closing() or writer.transport.get_write_buffer_size():
        writer.transport.abort()


async def _receive_listener(channel: socket.socket) -> socket.socket:
    await _readable(channel)
    listener = socket.socket(fileno=socket.recv_fds(channel, 1, 1)[1][0])
    try:
        fencing.check()
        channel.send(b"\n")
    except fencing.Fenced:
        channel.shutdown(socket.SHUT_WR)
    listener.set_inheritable(False)
    listener.setblocking(False)
    return listener


async def _readable(source: socket.socket) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(source, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(source)
