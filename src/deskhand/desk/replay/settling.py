"""What a replay leaves for a person: an item that was cut halfway, and a proposed repair."""

from dataclasses import replace

from deskhand.core import events as e
from deskhand.core.errors import NotFound, WrongCall
from deskhand.core.replays import Attempt, Outcome, Proposal, Replay
from deskhand.core.task import Task
from deskhand.desk.desk import Desk
from deskhand.desk.replay import batches
from deskhand.desk.replay.claiming import Claiming, is_under_way, key_of
from deskhand.desk.showing import upkeep
from deskhand.harness.replaying.standing import state_of
from deskhand.store.tasklog import TaskLog


def replay_of(task: Task, n: int | None) -> Replay:
    """With no number, the latest."""
    if not 0 < (n := n or len(task.replays)) <= len(task.replays):
        raise NotFound(f"Task {task.id} has no such replay.")
    return task.replays[n - 1]


async def settle(desk: Desk, log: TaskLog, n: int | None, item: int, *, done: bool) -> None:
    """Also in the task that was cut off in it, which is where later runs look."""
    replay, claiming = replay_of(log.task, n), Claiming(desk, log)
    if not (attempt := replay.attempts.get(item)) or state_of(log.task, attempt) != "unsettled":
        raise WrongCall(f"Item {item} of task {log.task.id} is not one to settle.")
    outcome = (
        Outcome("done", "You found it done.", True) if done else Outcome("failed", "You found it not done.")
    )
    key = key_of(replay.batch, item, log.task.workspace)
    claim = await claiming.claims.on(key)
    held = await claiming.holder(claim) if claim else None
    if held and held[1] is not attempt:
        if is_under_way(held[0].task, held[1]):
            raise WrongCall(f"Task {held[0].task.id} has begun it. Go on there, or stop it.")
        if state_of(held[0].task, held[1]) == "done" and not done:
            raise WrongCall(f"Task {held[0].task.id} has done it meanwhile.")
        await _record(desk, *held, outcome)
    await _record(desk, log, attempt, outcome)
    if claim:
        await claiming.claims.swap(key, claim, claim._replace(result=outcome.result))


async def _record(desk: Desk, log: TaskLog, attempt: Attempt, outcome: Outcome) -> None:
    await log.append(e.ItemSettled(attempt.replay, attempt.item, outcome), actor=desk.user, durable=True)


def proposal_of(task: Task, n: int | None) -> Proposal:
    replay = replay_of(task, n)
    if not replay.proposal or replay.accepted is not None:
        raise WrongCall(f"Task {task.id} has no repair that waits for you.")
    return replay.proposal


async def answer_repair(desk: Desk, log: TaskLog, n: int | None, *, accept: bool) -> None:
    task, proposal, replay = log.task, proposal_of(log.task, n), replay_of(log.task, n)
    if accept and task.setup.expert.account:
        raise WrongCall(f"Only its owner changes the skills of the expert {task.setup.expert.name}.")
    if accept:
        skills, name = await desk.skills(task.id, task.workspace, task.setup.means), replay.batch.skill
        # The workspace's computer may be away, and is not needed for a skill of the user's own.
        skill = (await skills.catalog(of_workspace=False)).find(name)
        skill = skill or batches.recorded(await skills.catalog(), name)
        await upkeep.change(desk, replace(skill, procedure=replay.batch.procedure), proposal.procedure)
    await log.append(e.RepairSettled(replay.n, accept), actor=desk.user, durable=True)
