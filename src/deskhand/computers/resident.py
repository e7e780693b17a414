"""The process that attends a hub on a computer which is reached over a pipe. It ends when long idle."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import cast

from filelock import FileLock

from deskhand.computers.attendant import IDLE_SECONDS, Attendant
from deskhand.computers.line import Line, Pipe
from deskhand.computers.protocol import Leaving
from deskhand.core.bounds import Access
from deskhand.core.errors import DeskhandError
from deskhand.settings.folders import Folders


async def reside(hub: str, address: str, access: str, folder: str) -> None:
    folders, lines, ending = Folders.find(), set[Line](), asyncio.Event()
    attendant = Attendant(folders, folders.loan(hub), folder, cast(Access, access))

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        lines.add(line := Line(Pipe(reader, writer)))
        try:
            await attendant.attend(line)
        finally:
            lines.discard(line)
            await line.close()

    with FileLock("starting.lock"):
        with suppress(OSError):
            await asyncio.open_unix_connection(address)
            return _say("ready")  # Another bridge was first.
        server = await asyncio.start_unix_server(attend, address)
        Path("resident.pid").write_text(str(os.getpid()))
    _say("ready")
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ending.set)
    async with attendant.working():
        while not ending.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(ending.wait(), IDLE_SECONDS)
            if attendant.idle and not lines:
                break
        server.close()
        for line in list(lines):
            line.send(Leaving("exited"))
            await line.close()
    return None


def _say(text: str) -> None:
    os.write(1, text.encode("utf-8", "replace"))
    os.dup2(2, 1)


if __name__ == "__main__":
    try:
        asyncio.run(reside(*sys.argv[1:]))
    except DeskhandError as error:
        _say(str(error))
