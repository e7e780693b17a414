"""Putting a task's files back as they were before a step."""

import secrets

from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.core.events import StepAdded
from deskhand.core.messages import Call
from deskhand.core.orders import Report, Revert
from deskhand.core.task import Step, Task
from deskhand.desk.desk import Desk
from deskhand.desk.runner import holding
from deskhand.store.tasklog import TaskLog
from deskhand.tools.undo import Undo


def steps_from(task: Task, before: int) -> list[Step]:
    """The steps that an undo to before this one would take back."""
    if not 1 <= before <= max(len(task.steps), 1):
        raise WrongCall(f"Task {task.id} has no step {before}. Its last is {len(task.steps)}.")
    return [step for step in task.steps[before - 1 :] if step.files]


async def preview(desk: Desk, task: Task, before: int) -> Report:
    steps = tuple(step.n for step in steps_from(task, before))
    return await desk.computer(task.id, task.workspace).preview(Revert(steps)) if steps else Report()


async def undo(desk: Desk, log: TaskLog, before: int = 1) -> Report:
    task = log.task
    async with holding(desk, log) as agent:
        if not agent:
            raise WrongCall(f"Task {task.id} is running. Stop it first: `deskhand stop {task.id}`.")
        if not (foreseen := await preview(desk, task, before)).files and not _after_a_cut_undo(task):
            return foreseen
        arguments = {"before": before, "steps": [step.n for step in steps_from(task, before)]}
        await log.append(StepAdded(Call(secrets.token_hex(6), Undo.name(), arguments)), actor=desk.user)
        step = task.steps[-1]
        while not (ended := step.ended):
            await agent.gate.advance([step])
        if ended.outcome != "done":
            raise DeskhandError(ended.result)
        return Report(files=ended.files, kept=ended.kept)


def _after_a_cut_undo(task: Task) -> bool:
    """It may have put every file back, and yet the record does not say that any step was undone."""
    return any(step.call.tool == Undo.name() and task.outcome(step) == "unknown" for step in task.steps[-1:])
