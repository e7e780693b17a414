"""A desk that stays open: it runs tasks in the background, fires deadlines and takes up what was left."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context

from deskhand.core import events as e
from deskhand.core.errors import DeskhandError
from deskhand.core.messages import Progress
from deskhand.desk import bounces, runner
from deskhand.desk.computers import clouds, watching
from deskhand.desk.desk import Desk
from deskhand.desk.notices import noticing
from deskhand.desk.recordings.watching import Watch
from deskhand.desk.showing import noting
from deskhand.host import scenes
from deskhand.store.bell import EVERY
from deskhand.store.tasklog import TaskLog

_KEPT_OPEN = 8
_SETTLE_SECONDS = 1
"""After a change. It also lets a command take the lease of the task that it has just made."""
_BUSY_SECONDS = 5
_IDLE_SECONDS = 60
_END_A_DRAFT = (
    e.ModelReplied,
    e.Compacted,
    e.ModelChanged,
    e.TurnStarted,
    e.TurnTakenUp,
    e.RunnerLost,
    e.Paused,
    e.TurnEnded,
)

logger = logging.getLogger(__name__)


class Service:
    def __init__(self, desk: Desk, *, works: bool = True) -> None:
        self.desk = desk
        self.obstacles: dict[str, str] = {}
        """Why a pending task cannot run here. It is tried again when the user acts or settings change."""
        self.drafts: dict[str, list[Progress]] = {}
        """What has streamed of each reply that is not on record yet."""
        self.exchange = watching.Exchange(desk)
        self.edits = 0
        """Counts changes to what is no task, such as settings and experts, for other screens to follow."""
        self.recovered = asyncio.Event()
        """Set once what a dead process left has been looked at."""
        self._works = works
        self._logs: dict[str, TaskLog] = {}
        self._runs: dict[str, asyncio.Task[None]] = {}
        self._loading = asyncio.Lock()
        self._stamp = self._configuration()

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """What runs when it ends is cut as by a crash, and recovered in the same way."""
        watchers = [
            asyncio.create_task(each)
            for each in (
                self._watch(),
                bounces.watch(self.desk),
                watching.watch(self.desk),
                clouds.watch(self.desk),
                Watch(self.desk, self.open, carrying_on).keep(),
            )
        ]
        try:
            yield
        finally:
            await self.desk.machine.look()
            for job in (jobs := [*watchers, *self._runs.values()]):
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)

    async def open(self, task: str) -> TaskLog:
        """Up to date, and shared by all who have it open, so that a long task is folded once."""
        task_id = task if task in self._logs else await self.desk.find(task)
        if log := self._logs.get(task_id):
            await log.refresh()
            return await self._keep(log)
        async with self._loading:  # A page asks for several things at once.
            return await self._keep(self._logs.get(task_id) or await self.desk.open(task_id))

    async def attend(self, log: TaskLog) -> None:
        """See to it that the task runs until it rests. Returns at once."""
        log = await self._keep(log)
        self.obstacles.pop(task_id := log.task.id, None)
        if self._works and task_id not in self._runs and not log.task.rests:
            # The run outlives the request, and is not the doing of whoever made that.
            self._runs[task_id] = asyncio.create_task(self._run(log), context=Context())

    async def forget(self, task_id: str) -> None:
        self._logs.pop(task_id, None)
        await self.desk.release(task_id)

    def note_edit(self) -> None:
        self.edits += 1
        self.desk.bell.ring(EVERY)

    async def follow_settings(self) -> None:
        """Raises, each time, while the settings file does not load."""
        if (stamp := self._configuration()) != self._stamp:
            self.desk.reload()
            self._stamp = stamp
            for task_id in [each for each in self._logs if each not in self._runs]:
                await self.desk.release(task_id)
            self.obstacles.clear()
            self.note_edit()

    def _configuration(self) -> list[tuple[int, int]]:
        files = (
            *self.desk.folders.settings_files,
            self.desk.models.keys.file,
            self.desk.root.models.keys.file,
        )
        return [(found.st_ino, found.st_mtime_ns) for found in (f.stat() for f in files if f.exists())]

    async def _keep(self, log: TaskLog) -> TaskLog:
        log = self._logs[log.task.id] = self._logs.pop(log.task.id, log)
        for task_id in [each for each in self._logs if each not in self._runs][:-_KEPT_OPEN]:
            await self.forget(task_id)
        return log

    async def _run(self, log: TaskLog) -> None:
        task_id, settings = log.task.id, self.desk.settings
        draft = self.drafts.setdefault(task_id, [])

        def on_progress(progress: Progress) -> None:
            if progress.kind == "retry":
                draft.clear()
            draft.append(progress)

        log.on_record = lambda record: draft.clear() if ends_draft(record.event) else None
        try:
            # A message that came while the last turn wound down found this run still going.
            while not log.task.rests:
                await runner.run_until_rest(self.desk, log, on_progress)
                await noting.listen(self.desk, log)
        except Exception as error:
            if not isinstance(error, DeskhandError | OSError):
                logger.exception("Task %s met a fault in Deskhand.", task_id)
            self.obstacles[task_id] = str(error) or type(error).__name__
            log.stream(Progress("status", self.obstacles[task_id]))
            with carrying_on():
                await noticing.held_up(self.desk, log, self.obstacles[task_id])
        finally:
            del self._runs[task_id], self.drafts[task_id]
        if self.desk.settings is not settings:  # Its computer would go on pruning undo by the old limits.
            await self.desk.release(task_id)

    async def _watch(self) -> None:
        async def look() -> float:
            pause: float = _IDLE_SECONDS
            with carrying_on():
                pause = await self._look_round()
            self.recovered.set()
            return pause

        await self.desk.bell.repeating(EVERY, look, _SETTLE_SECONDS)

    async def _close_idle_screens(self) -> None:
        """A task that waits keeps its own, since what it waits with may be unsaved, as does a recording."""
        for task_id in self.desk.screens.idle():
            waits = False
            with carrying_on():
                waits = bool((await self.desk.open(task_id)).task.waiting)
                waits |= any(each.task == task_id for each in self.desk.recordings.unsettled())
            if waits or task_id in self._runs:
                self.desk.screens.use(task_id)
            else:
                await self.desk.close_screens(task_id)

    async def _look_round(self) -> float:
        """Returns the seconds until the next look."""
        await self.follow_settings()
        await asyncio.to_thread(scenes.prune_if_due, self.desk.folders, self.desk.settings.scenes)
        await self._close_idle_screens()
        catalog = self.desk.catalog
        for task_id in await catalog.needing_attention(time.time()):
            with carrying_on():
                if task_id not in self._runs:
                    await runner.tidy(self.desk, await self.open(task_id))
        for task_id in await catalog.runnable() if self._works else ():
            with carrying_on():
                if task_id not in self.obstacles:
                    await self.attend(await self.open(task_id))
        if (moment := await catalog.next_attention()) is None:
            return _IDLE_SECONDS
        return min(left, _IDLE_SECONDS) if (left := moment - time.time()) > 0 else _BUSY_SECONDS


@contextmanager
def carrying_on() -> Iterator[None]:
    """One task's trouble must not end the watch over all the others."""
    try:
        yield
    except (DeskhandError, OSError):
        pass  # The next request says what is wrong.
    except Exception:
        logger.exception("The watch over tasks met a fault in Deskhand.")


def ends_draft(event: e.Event) -> bool:
    return isinstance(event, _END_A_DRAFT) or (isinstance(event, e.MessageSent) and event.interrupt)
