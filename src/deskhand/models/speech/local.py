"""Whisper in a process of its own, which can be ended in the middle of a piece and gives its memory back."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from deskhand.core.codec import decode
from deskhand.core.errors import DeskhandError
from deskhand.core.speech import Segment
from deskhand.models.local.engine import environment

_IDLE_SECONDS = 300


class LocalWhisper:
    def __init__(self, log: Path) -> None:
        self._log = log
        self._turn = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._loaded: Path | None = None
        self._idle: asyncio.TimerHandle | None = None

    async def hear(self, folder: Path, sound: bytes, language: str) -> list[Segment]:
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                answer = await self._ask(folder, b"%d %s\n%s" % (len(sound), language.encode(), sound))
            except BaseException:
                await self.close()
                raise
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._kill)
            return decode(list[Segment], answer)

    async def close(self) -> None:
        self._kill()
        process, self._process = self._process, None
        if process:
            await process.communicate(b"")

    def _kill(self) -> None:
        self._loaded = None
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _ask(self, folder: Path, request: bytes) -> bytes:
        if not self._process or self._loaded != folder or self._process.returncode is not None:
            await self.close()
            self._process, self._loaded = await self._start(folder), folder
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        with suppress(ConnectionError):
            stdin.write(request)
            await stdin.drain()
        if answer := await stdout.readline():
            return answer
        said = self._log.read_text(errors="replace").strip().rpartition("\n")[2][:200] or "it was killed"
        raise DeskhandError(
            f"The speech model in {folder} stopped ({said}). If memory ran out, choose a smaller one."
        )

    async def _start(self, folder: Path) -> asyncio.subprocess.Process:
        with self._log.open("wb") as errors:
            return await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "deskhand.models.speech.whisper", str(folder)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env={**environment(), "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
