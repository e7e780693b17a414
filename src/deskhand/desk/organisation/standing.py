"""Whether a desk's account may have work done now, whichever way the work came in."""

from deskhand.core.events import StopRequested
from deskhand.desk.desk import Desk
from deskhand.store.tasklog import TaskLog


async def lacking(desk: Desk) -> str:
    """Why it may not, or empty."""
    if not desk.account or not (account := await desk.directory.get(desk.account.id)):
        return ""
    if account.disabled:
        return f"The account {account.name} is disabled."
    return "" if "member" in account.roles else f"The account {account.name} does not have the role member."


async def stop_if_lacking(desk: Desk, log: TaskLog) -> None:
    if why := await lacking(desk):
        await log.decide(lambda task: [StopRequested(why)] if task.stoppable else [])
