"""How long the organisation keeps a task that its owner has deleted."""

import time
from dataclasses import dataclass

from deskhand.core.events import TaskHidden
from deskhand.core.task import Task
from deskhand.desk.desk import Desk
from deskhand.store import deletion

_DAY = 86400


@dataclass(frozen=True)
class Kept:
    last: float
    days: int
    """0 while the policy cannot be read. What it says later then counts."""

    @property
    def until(self) -> float:
        return self.last + self.days * _DAY


async def kept(desk: Desk, task: Task) -> Kept | None:
    """If it were deleted now. None if it would be erased at once."""
    central = await desk.policies.central(task.setup.expert.name)
    if not central.retention_days or time.time() >= task.updated + central.retention_days * _DAY:
        return None
    return Kept(task.updated, 0 if central.barred else central.retention_days)


async def expired(desk: Desk) -> list[TaskHidden]:
    """Both periods count, that at the deletion and today's. So no slip in the policy erases early."""
    if not (hidden := await deletion.hidden(desk.journal)):
        return []
    days = (await desk.policies.central()).retention_days
    return [each for each in hidden if time.time() >= Kept(each.last, max(each.days, days)).until]
