"""Making cloud computers, and removing them or their containers with nothing lost and nothing left."""

import asyncio
import secrets
import time
from contextlib import suppress

from filelock import Timeout

from deskhand.computers.cloud import Claim, Cloud, claims
from deskhand.computers.engine import Engine
from deskhand.core import events as e
from deskhand.core.computers import Absence, Away, Container, Enrolled
from deskhand.core.errors import DeskhandError, NotFound, Refused, WrongCall
from deskhand.core.task import Task
from deskhand.desk.central.requests import require_computer
from deskhand.desk.computers import enrolling, fetching
from deskhand.desk.desk import Desk
from deskhand.store.bell import EVERY
from deskhand.store.tasklog import TaskLog

LEAST_MEMORY, LEAST_PROCESSES = 256 << 20, 64

_RETRY_SECONDS = 300
_UNUSED_SECONDS = 3600
_LOOK_SECONDS = 60


async def make(
    desk: Desk,
    name: str,
    host: str = "",
    *,
    throwaway: bool = False,
    memory: int | None = None,
    processes: int | None = None,
) -> Enrolled:
    """It is on the roster only once its container has answered, with its limits and its sandbox."""
    settings = desk.settings.cloud
    memory = int(settings.memory) if memory is None else memory
    processes = settings.processes if processes is None else processes
    if (memory and memory < LEAST_MEMORY) or (processes and processes < LEAST_PROCESSES):
        raise WrongCall("A cloud computer needs at least 256 MiB of memory and 64 processes. 0 is no limit.")
    await enrolling.check_name(desk, name)
    if host:
        await enrolling.check_host(desk, host)
    if desk.account:
        await _check_share(desk, memory, processes)
    engine = await Engine.find(host, settings.engine)
    machine = "" if host else desk.binding.device
    container = Container(engine.program, settings.image, memory, processes, throwaway, machine)
    cloud = Cloud(Enrolled(secrets.token_hex(6), name, "cloud", host, container=container), desk.folders)
    await require_computer(desk, cloud.computer)
    async with cloud.deciding():
        try:
            await cloud.want()
            desk.links.keep(cloud.computer, await cloud.dial())
            return await enrolling.enrol(desk, cloud.computer)
        except DeskhandError as error:
            with suppress(DeskhandError):  # Its claim then stays, for the next sweep.
                await cloud.destroy()
            why = error.absence.detail or error if isinstance(error, Away) else error
            raise DeskhandError(f"The computer {name} was not made. {why}") from None


async def _check_share(desk: Desk, memory: int, processes: int) -> None:
    """An account has no more of the server than the settings give. One that is being made has a claim."""
    settings, most = desk.settings.cloud, desk.settings.members.containers
    for wanted, limit in ((memory, settings.memory), (processes, settings.processes)):
        if limit and not 0 < wanted <= limit:
            raise Refused("Only the server's operator can raise a cloud computer's limits.")
    made = {each.id for each in (await desk.roster.current()).values() if each.container}
    if len(made | {claim.computer.id for claim in claims(desk.folders)}) >= most:
        raise Refused(f"The most cloud computers that an account can have on this server is {most}.")


async def remove(desk: Desk, given: str, *, force: bool = False) -> Enrolled:
    """`force` goes on although tasks are unfinished, or their deliverables cannot be fetched."""
    if not (computer := await enrolling.current(desk, given)).container:
        raise WrongCall(f"{computer.name} is no cloud computer. `deskhand device revoke` shuts it out.")
    async with (cloud := Cloud(computer, desk.folders)).deciding():
        logs = await _unfetched(desk, computer)
        if not force and (busy := [log.task.root for log in logs if not _has_ended(log.task)]):
            raise DeskhandError(f"Task {busy[0]} is not finished, so {computer.name} stays. Stop it first.")
        await _fetch_for_good(desk, logs if cloud.claim else [], force=force)
        await enrolling.strike_off(desk, computer)
        try:
            await cloud.destroy()
        except DeskhandError as error:
            await cloud.note_trouble(str(error))
            later = "Its container will be removed when that can be done."
            raise DeskhandError(f"{computer.name} is off the list. {later} {error}") from None
    return computer


async def sweep(desk: Desk, only: str = "") -> None:
    """Throws away what is due, and finishes whatever a killed process had begun. It raises nothing."""
    for claim in claims(desk.folders):
        if (only and claim.computer.name != only) or not desk.links.is_near(claim.computer):
            continue
        if not only and claim.trouble and time.time() < claim.tried + _RETRY_SECONDS:
            continue
        cloud = Cloud(claim.computer, desk.folders)
        # A task that has just ended waits its turn, since whoever has the lock may have seen it at work.
        with suppress(Timeout, OSError):
            async with cloud.deciding(wait=bool(only)):
                try:
                    await _sweep(desk, cloud)
                except (DeskhandError, OSError) as error:
                    await cloud.note_trouble(str(error))
                    desk.bell.ring(EVERY)


async def watch(desk: Desk) -> None:
    while True:
        await sweep(desk)
        await asyncio.sleep(_LOOK_SECONDS)


async def _sweep(desk: Desk, cloud: Cloud) -> None:
    computer = cloud.computer
    if not (claim := cloud.claim):
        return
    if computer in (await desk.roster.current()).values():
        if not (computer.container and computer.container.throwaway):
            return
        logs = await _unfetched(desk, computer)
        if not _is_due(
            claim, logs, await _last_fetch(desk, computer), desk.settings.cloud.grace_hours * 3600
        ):
            return
        for log in logs:
            await _fetch(desk, log, claim)
    if link := desk.links.held(computer):
        await link.close(Absence(computer.name, "vacant"))
    await cloud.destroy()
    desk.bell.ring(EVERY)


async def _fetch_for_good(desk: Desk, logs: list[TaskLog], *, force: bool) -> None:
    failure: Exception | None = None
    for log in logs:
        try:
            if isinstance(failure, Away):  # Each try at a host that is down takes long.
                raise failure
            await fetching.fetch(desk, log)
        except (DeskhandError, OSError) as error:
            if not force:
                told = f"{log.task.computer} stays, since its files were not fetched. {error}"
                raise DeskhandError(told) from None
            failure = error
            await log.append(e.UserTold(f"The computer was removed with this task's files. {error}"))


async def _fetch(desk: Desk, log: TaskLog, claim: Claim) -> None:
    try:
        await fetching.fetch(desk, log)
    except (DeskhandError, OSError) as error:
        if not claim.trouble:
            told = f"The container is kept for now, since the task's files could not be fetched. {error}"
            await log.append(e.UserTold(told))
        raise


def _is_due(claim: Claim, logs: list[TaskLog], last_end: float, grace: float) -> bool:
    now, tasks = time.time(), [log.task for log in logs]
    if not all(map(_has_ended, tasks)):
        return False
    if any(not (task.parent or _went_well(task)) and now < task.updated + grace for task in tasks):
        return False
    asked = (each.at for log in logs for each in log.records if isinstance(each.event, e.MessageSent))
    if claim.brought > max(asked, default=0) and now < claim.brought + grace:
        return False  # They are attached to a message that is still being written.
    # One that nothing has used is for a task that is about to begin.
    return bool(tasks) or last_end > claim.since or now > claim.since + _UNUSED_SECONDS


def _has_ended(task: Task) -> bool:
    return task.rests and not (task.waiting or task.open or task.away)


def _went_well(task: Task) -> bool:
    verified = all(each.verified for each in task.deliverables.values())
    return task.state == "completed" and verified and not task.background


async def _unfetched(desk: Desk, computer: Enrolled) -> list[TaskLog]:
    """With those that were fetched and are to work again."""
    added = next(each.added for each in await desk.roster.all() if each.computer.id == computer.id)
    logs = []
    for summary in await desk.catalog.on_computer(computer.name):
        resting = summary.state in ("completed", "failed", "cancelled")
        if summary.created >= added and not (summary.fetched and resting):
            with suppress(NotFound):
                logs.append(await desk.open(summary.id))
    return logs


async def _last_fetch(desk: Desk, computer: Enrolled) -> float:
    return max((x.updated for x in await desk.catalog.on_computer(computer.name) if x.fetched), default=0)
