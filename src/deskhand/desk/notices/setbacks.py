"""What befalls a running task: its login session, its pauses, and programs that were closed under it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from deskhand.core import events as e
from deskhand.core.conditions import PAUSED, closed
from deskhand.core.errors import DeskhandError
from deskhand.core.notices import Notice
from deskhand.desk.desk import Desk
from deskhand.host.identity import local_binding
from deskhand.store.tasklog import TaskLog


class Setbacks:
    def __init__(self, desk: Desk, log: TaskLog) -> None:
        self._desk, self._log, self._read = desk, log, log.task.seq

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        async with self._desk.machine.watching(self._rebind):
            job = asyncio.create_task(self._follow())
            try:
                yield
            finally:
                job.cancel()
                await asyncio.wait([job])
                await self._post()

    async def _follow(self) -> None:
        await self._desk.machine.known()
        await self._rebind()
        while True:
            await self._log.until(lambda task: task.seq > self._read)
            await self._post()

    async def _rebind(self) -> None:
        """A service is started in no session, and outlasts one login after another."""
        if (session := self._desk.machine.seen.session) and not self._log.task.computer:
            self._desk.binding = binding = local_binding(session)
            with suppress(DeskhandError, OSError):
                await self._log.decide(lambda task: [e.Rebound(binding)] if task.binding != binding else [])

    async def _post(self) -> None:
        task = self._log.task
        while self._read < task.seq:
            if text := _setback(self._log.records[self._read].event):
                notice = Notice(f"{task.id}:{self._read + 1}", "needs_you", task.title, text, task.root)
                with suppress(DeskhandError, OSError):
                    await self._desk.notices.post(notice)
            self._read += 1


def _setback(event: e.Event) -> str:
    match event:
        case e.Paused(reason) if reason not in ("offline", "shutdown"):
            return PAUSED[reason]
        case e.StepEnded(scene=scene) if scene and scene.closed:
            return closed(scene.name)
    return ""
