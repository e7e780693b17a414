"""Only the server holds the links of joined computers. Here it relays the calls of the hub's other processes.

It listens on loopback, since Windows has no other socket for this, and wants the secret in the data folder.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from deskhand.blobs.disk import save
from deskhand.computers.answering import answer
from deskhand.computers.line import SILENCE_SECONDS, Line, Pipe
from deskhand.computers.link import Link, OnReceipt
from deskhand.computers.protocol import Call, Leaving
from deskhand.core.computers import Absence, Away
from deskhand.settings.folders import Folders


@asynccontextmanager
async def relaying(folders: Folders, reach: Callable[[str], Awaitable[Link]]) -> AsyncIterator[None]:
    secret, callers = secrets.token_hex(24).encode(), set[asyncio.Task[None]]()

    async def put_through(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError):
            given, _, name = (await asyncio.wait_for(reader.readline(), SILENCE_SECONDS)).partition(b" ")
            if secrets.compare_digest(given, secret):
                await _relay(Line(Pipe(reader, writer)), reach(name.decode().strip()))

    def take(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        callers.add(caller := asyncio.create_task(put_through(reader, writer)))
        caller.add_done_callback(callers.discard)
        caller.add_done_callback(lambda _: writer.close())

    server = await asyncio.start_server(take, "127.0.0.1", 0)
    (file := _file(folders)).parent.mkdir(exist_ok=True)
    save(file, b"%d %s" % (server.sockets[0].getsockname()[1], secret), durable=False)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)
        server.close()
        for caller in (left := list(callers)):
            caller.cancel()
        await asyncio.gather(*left, return_exceptions=True)


async def _relay(line: Line, reaching: Awaitable[Link]) -> None:
    try:
        link = await reaching
        await _pass_on(line, link)
        if link.absence:
            raise Away(link.absence)
    except Away as away:
        line.send(Leaving(away.absence.cause, away.absence.heard, away.absence.detail))
    finally:
        await line.close()


async def _pass_on(line: Line, link: Link) -> None:
    def forward(call: Call, on_receipt: OnReceipt) -> Awaitable[object]:
        return link.call(call, lambda receipt: on_receipt(replace(receipt, id=call.id)))

    answering = asyncio.create_task(answer(line, link.greeting, forward))
    try:
        await asyncio.wait((answering, link.listening), return_when=asyncio.FIRST_COMPLETED)
    finally:
        answering.cancel()
        await asyncio.gather(answering, return_exceptions=True)


async def ask_for(folders: Folders, name: str) -> Link:
    try:
        port, secret = _file(folders).read_bytes().split()
        reader, writer = await asyncio.open_connection("127.0.0.1", int(port))
    except (OSError, ValueError):
        raise Away(Absence(name, "no_server")) from None
    writer.write(b"%s %s\n" % (secret, name.encode()))
    return await Link.over(name, Line(Pipe(reader, writer)), relayed=True)


def _file(folders: Folders) -> Path:
    return folders.data / "run" / "switchboard"
