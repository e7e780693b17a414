"""Only the server holds the links of joined computers. Here it relays the calls of the hub's other processes.

It listens on a port, since Windows has no other socket for this, and wants the secret in the data folder.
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

_DIAL_SECONDS = 10


@asynccontextmanager
async def relaying(folders: Folders, reach: Callable[[str], Awaitable[Link]]) -> AsyncIterator[None]:
    """For the one server of a data folder."""
    async with listening("127.0.0.1", lambda name, line: relay(line, reach(name))) as address:
        (file := _file(folders)).parent.mkdir(exist_ok=True)
        save(file, address.encode(), durable=False)
        try:
            yield
        finally:
            file.unlink(missing_ok=True)


@asynccontextmanager
async def listening(host: str, attend: Callable[[str, Line], Awaitable[None]]) -> AsyncIterator[str]:
    """Gives its address, which holds the secret. `attend` gets the name that a caller asks for."""
    secret, callers = secrets.token_hex(24).encode(), set[asyncio.Task[None]]()

    async def put_through(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError):
            given, _, name = (await asyncio.wait_for(reader.readline(), SILENCE_SECONDS)).partition(b" ")
            if secrets.compare_digest(given, secret):
                await attend(name.decode().strip(), Line(Pipe(reader, writer)))

    def take(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        callers.add(caller := asyncio.create_task(put_through(reader, writer)))
        caller.add_done_callback(callers.discard)
        caller.add_done_callback(lambda _: writer.close())

    server = await asyncio.start_server(take, host, 0)
    try:
        yield "{} {} {}".format(*server.sockets[0].getsockname()[:2], secret.decode())
    finally:
        server.close()
        for caller in (left := list(callers)):
            caller.cancel()
        await asyncio.gather(*left, return_exceptions=True)


async def relay(line: Line, reaching: Awaitable[Link]) -> None:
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
    address = ""
    with suppress(OSError):
        address = _file(folders).read_text("ascii")
    return await ask_at(address, name, name)


async def ask_at(address: str, asked: str, name: str) -> Link:
    """`name` is the link's."""
    try:
        host, port, secret = address.split()
        reader, writer = await asyncio.wait_for(asyncio.open_connection(host, int(port)), _DIAL_SECONDS)
    except (OSError, ValueError):
        raise Away(Absence(name, "no_server")) from None
    writer.write(f"{secret} {asked}\n".encode())
    return await Link.over(name, Line(Pipe(reader, writer)), relayed=True)


def _file(folders: Folders) -> Path:
    return folders.data / "run" / "switchboard"
