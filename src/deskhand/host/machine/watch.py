"""Watching the machine, for as long as anyone listens."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib import import_module

from deskhand.host.machine.system import Seen, System

Listener = Callable[[], Awaitable[None]]

logger = logging.getLogger(__name__)


class Machine:
    def __init__(self) -> None:
        self._watch: _Watch | None = None

    @property
    def seen(self) -> Seen:
        """Nothing, unless it is being watched."""
        return self._watch.seen if self._watch else Seen()

    @asynccontextmanager
    async def watching(self, listener: Listener | None = None) -> AsyncIterator[None]:
        """Enters at once. `listener` is told of each change, and sleep and shutdown wait for it a little."""
        watch = self._watch = self._watch or _Watch(_system())
        watch.listeners.append(listener)
        try:
            yield
        finally:
            watch.listeners.remove(listener)
            if not watch.listeners:
                self._watch = None
                watch.job.cancel()
                await asyncio.wait([watch.job])

    async def known(self) -> Seen:
        """Waits for the first look."""
        if self._watch:
            await self._watch.looked.wait()
        return self.seen

    async def look(self) -> None:
        """Now, since a failure or a signal to end may overtake the news of why."""
        if (watch := self._watch) and watch.looked.is_set() and not watch.job.done():
            await asyncio.shield(watch.look())

    @contextmanager
    def awake(self) -> Iterator[None]:
        """Only while it is being watched. The screen may still dim and lock."""
        watch = self._watch
        assert watch
        watch.count_waker(1)
        try:
            yield
        finally:
            watch.count_waker(-1)


class _Watch:
    def __init__(self, system: System) -> None:
        self.seen, self.looked = Seen(), asyncio.Event()
        self.listeners: list[Listener | None] = []
        self._system, self._looking = system, asyncio.Lock()
        self._wakers, self._wakers_changed = 0, asyncio.Event()
        self.job = asyncio.create_task(self._run())

    async def look(self) -> None:
        async with self._looking:
            before, self.seen = self.seen, await self._system.look()
            self.looked.set()
            if self.seen != before:
                await self._tell()

    def count_waker(self, more: int) -> None:
        self._wakers += more
        self._wakers_changed.set()

    async def _run(self) -> None:
        try:
            async with self._system.opened(), asyncio.TaskGroup() as jobs:
                jobs.create_task(self._keep_awake())
                while True:
                    await self.look()
                    await self._system.news()
        except Exception as error:  # Tasks must run, and no pause outlast the watch.
            logger.warning("Deskhand cannot watch this computer: %r", error)
            self.seen = Seen(blind=f"This computer cannot be watched: {error!r}.")
            self.looked.set()
            await self._tell()

    async def _tell(self) -> None:
        # One listener's trouble must not keep the news from the others.
        await asyncio.gather(*(each() for each in self.listeners if each), return_exceptions=True)

    async def _keep_awake(self) -> None:
        while True:
            await self._until_wanted(True)
            async with self._system.awake():
                await self._until_wanted(False)

    async def _until_wanted(self, wanted: bool) -> None:
        while bool(self._wakers) != wanted:
            self._wakers_changed.clear()
            await self._wakers_changed.wait()


async def glance() -> Seen:
    """How things stand at this moment, for what must not rely on news that may be on its way."""
    async with (system := _system()).opened():
        return await system.look()


def _system() -> System:
    name = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    system: System = import_module(f"deskhand.host.machine.{name}").ThisSystem()
    return system
