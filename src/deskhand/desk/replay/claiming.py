"""Seeing to it that no item is done twice, whichever tasks are asked to."""

import hashlib
from dataclasses import dataclass, field
from decimal import Decimal

from deskhand.core.codec import canonical
from deskhand.core.errors import NotFound
from deskhand.core.procedures import Instruction
from deskhand.core.replays import Attempt, Batch, Outcome
from deskhand.core.task import Task
from deskhand.desk.desk import Desk
from deskhand.harness.replaying.standing import leftovers, state_of
from deskhand.store.claims import Claim, Claims
from deskhand.store.tasklog import TaskLog

_ONLY_ON_FILES = ("write_file", "edit_file", "run_command", "read_file", "search_files", "deliver")
_KEPT_OPEN = 16


def key_of(batch: Batch, n: int, workspace: str) -> str:
    """What is done in a site is done from every workspace. With no parameters, each day has its item."""
    procedure, values = batch.procedure, dict(batch.items[n - 1].values)
    for each in procedure.parameters:
        if each.kind == "number" and values[each.name]:
            values[each.name] = f"{Decimal(values[each.name]).normalize():f}"
    local = all(map(_is_local, procedure.steps))
    return hashlib.sha256(canonical([batch.skill, workspace * local, values or batch.today])).hexdigest()


def _is_local(step: Instruction) -> bool:
    private = step.tool.startswith("desktop_") and step.arguments.get("desktop") != "user"
    return (step.tool in _ONLY_ON_FILES or private) and not step.arguments.get("hosts")


@dataclass
class Claiming:
    desk: Desk
    own: TaskLog | None = None
    _logs: dict[str, TaskLog] = field(default_factory=dict)

    @property
    def claims(self) -> Claims:
        return Claims(self.desk.journal.database)

    async def take(self, task: Task, attempt: Attempt) -> Outcome | None:
        """Once its beginning is on record, where others look. Gives why it is not to be done, if so."""
        batch = task.replays[attempt.replay - 1].batch
        key = key_of(batch, attempt.item, task.workspace)
        while True:
            claim = await self.claims.on(key)
            if claim and (objection := await self.objection(batch, claim, attempt)):
                return objection
            if await self.claims.swap(key, claim, Claim(task.id, attempt.seq)):
                return None

    async def note(self, task: Task, attempt: Attempt) -> None:
        key = key_of(task.replays[attempt.replay - 1].batch, attempt.item, task.workspace)
        if attempt.outcome and (claim := await self.claims.on(key)) and claim[:2] == (task.id, attempt.seq):
            await self.claims.swap(key, claim, claim._replace(result=attempt.outcome.result))

    async def holder(self, claim: Claim) -> tuple[TaskLog, Attempt] | None:
        """None if its task has been deleted."""
        log = self.own if self.own and self.own.task.id == claim.task else self._logs.pop(claim.task, None)
        try:
            log = log or await self.desk.open(claim.task)
            await log.refresh()
        except NotFound:
            return None
        self._logs = dict([*self._logs.items(), (claim.task, log)][-_KEPT_OPEN:])
        claimed = log.task.attempts[claim.seq]
        return log, log.task.replays[claimed.replay - 1].attempts[claimed.item]

    async def objection(self, batch: Batch, claim: Claim, mine: Attempt | None = None) -> Outcome | None:
        state, again, who = claim.result or "unsettled", batch.again, f"Task {claim.task}"
        if held := await self.holder(claim):
            task, attempt = held[0].task, held[1]
            if attempt is mine:
                return None
            if mine and held[0] is self.own and attempt.replay == mine.replay:
                again, who = False, f"Item {attempt.item}"
            state = state_of(task, attempt)
            if state == "running" and is_under_way(task, attempt):
                if task.state == "running":
                    return Outcome("skipped", f"{who} is doing it.", holder=task.id)
                return Outcome("unsettled", f"{who} has begun it. Go on there, or stop it.", holder=task.id)
            if state == "running" or (state == "failed" and leftovers(task, attempt)):
                state = "unsettled"
        if state == "unsettled" and not again:
            return Outcome("unsettled", f"{who} was cut off halfway through it.", holder=claim.task)
        if state == "done" and not again and batch.procedure.second_run == "skip":
            return Outcome("skipped", f"{who} has done it.", holder=claim.task)
        return None


def is_under_way(task: Task, attempt: Attempt) -> bool:
    return bool(task.turn and task.replay and task.replay.current is attempt)
