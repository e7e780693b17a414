"""Messages over any stream of bytes, a line each. Both ends beat, so that either notices a silent cut."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from deskhand.computers import wire
from deskhand.computers.protocol import Message
from deskhand.core.errors import DeskhandError

BEAT_SECONDS = 15.0
SILENCE_SECONDS = 40.0
PIECE = 1 << 16
"""A long message goes in pieces, each of which shows that the other end is there."""
_LONGEST = 64 << 20
_PARTING_SECONDS = 2


class Stream(Protocol):
    """All that a kind of computer has to provide. Each raises OSError once it is cut."""

    async def read(self) -> bytes:
        """Empty at its end."""

    async def write(self, data: bytes) -> None: ...

    async def close(self) -> None: ...


class Pipe:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def read(self) -> bytes:
        return await self._reader.read(PIECE)

    async def write(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()

    async def close(self) -> None:
        self._writer.close()


class Line:
    def __init__(self, stream: Stream) -> None:
        self.heard = time.time()
        self.on_beat: Callable[[], object] = lambda: None
        self._stream, self._buffer, self._searched = stream, bytearray(), 0
        self._outgoing: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._writer = asyncio.create_task(self._write())

    def send(self, message: Message) -> None:
        if len(data := wire.packed(message)) > _LONGEST:
            raise DeskhandError(f"More than {_LONGEST >> 20} MB cannot pass between computers at once.")
        if not self._writer.done():
            self._outgoing.put_nowait(data)

    async def receive(self) -> Message | None:
        """None once the line is cut or silent. Raises `Misfit` for what is no message."""
        while True:
            while (end := self._buffer.find(b"\n", self._searched)) < 0:
                if (searched := len(self._buffer)) > _LONGEST:
                    raise wire.Misfit("a message is too long")
                if not (data := await self._read()):
                    return None
                self._buffer += data
                self._searched, self.heard = searched, time.time()
            line, self._searched = bytes(self._buffer[:end]), 0
            del self._buffer[: end + 1]
            if line:
                message: Message = wire.unpacked(Message, line)
                return message
            self.on_beat()

    async def close(self) -> None:
        """What has been sent gets a moment to go out."""
        self._outgoing.put_nowait(None)
        try:
            await asyncio.wait([self._writer], timeout=_PARTING_SECONDS)
        finally:
            self._writer.cancel()
            with suppress(OSError):
                await self._stream.close()

    async def _read(self) -> bytes:
        with suppress(OSError):  # A timeout is one.
            async with asyncio.timeout(SILENCE_SECONDS):
                return await self._stream.read()
        return b""

    async def _write(self) -> None:
        with suppress(OSError):
            while (data := await self._next()) is not None:
                whole = data + b"\n"
                for start in range(0, len(whole), PIECE):
                    await self._stream.write(whole[start : start + PIECE])

    async def _next(self) -> bytes | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(BEAT_SECONDS):
                return await self._outgoing.get()
        return b""
