"""An auditor's way to other desks, and the record of what they do there."""

import time
from contextlib import suppress

from deskhand.core.codec import canonical
from deskhand.core.errors import NotFound
from deskhand.core.events import Audited
from deskhand.desk.desk import Desk
from deskhand.store import audit
from deskhand.store.bundles import OWNER
from deskhand.store.journal import DESK
from deskhand.store.tasklog import TaskLog

_ONE_LOOK_SECONDS = 300


def id_of(desk: Desk) -> str:
    return desk.account.id if desk.account else OWNER


def name_of(desk: Desk) -> str:
    return desk.account.name if desk.account else OWNER


async def every(desk: Desk) -> list[Desk]:
    """The owner's first. Disabled accounts and experts are among them."""
    return [desk.root, *map(desk.of, await desk.directory.all())]


async def named(desk: Desk, account: str) -> Desk:
    return desk.root if account == OWNER else desk.of(await desk.directory.named(account))


async def holding(desk: Desk, task: str) -> tuple[Desk, str]:
    """The desk that has this task, hidden or not, and the task's whole id."""
    with suppress(NotFound):  # First, since that works even where the list of accounts was altered.
        return desk.root, await desk.root.with_hidden().find(task)
    for other in (await every(desk))[1:]:
        with suppress(NotFound):
            return other, await other.with_hidden().find(task)
    raise NotFound(f"There is no task {task}. `deskhand tasks` lists them.")


async def look(desk: Desk, account: str, task: str) -> tuple[Desk, TaskLog]:
    """One look is many requests, which go on record once."""
    other = (await named(desk, account)).with_hidden()
    looked = Audited("look", name_of(other), await other.find(task))
    stored = (canonical(each).decode() for each in (looked, desk.user))
    if not await audit.lately(desk.root.journal, *stored, since=time.time() - _ONE_LOOK_SECONDS):
        await note(desk, looked)
    return other, await other.open(looked.task)


async def note(desk: Desk, deed: Audited) -> None:
    """Before the auditor gets anything. Where there are no accounts, there is nobody to answer to."""
    if await desk.directory.all():
        await desk.root.journal.append(DESK, [deed], desk.user)
