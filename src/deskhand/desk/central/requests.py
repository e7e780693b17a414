"""Refusing at once what a user asks for and the central rules forbid. The gate would, step by step."""

from dataclasses import replace

from deskhand.core.bounds import LEVELS, Access
from deskhand.core.central import BUILT_IN, refuse
from deskhand.core.computers import Enrolled, computer_of
from deskhand.core.events import Setup
from deskhand.core.messages import NO_MODEL
from deskhand.core.task import Task
from deskhand.desk.desk import Desk


async def admitted(desk: Desk, setup: Setup, workspace: str, named: Access | None) -> Setup:
    """A level that was only the default is lowered. One that the user has `named` is refused."""
    computer = "" if setup.expert.account else computer_of(workspace)
    for each in dict.fromkeys((desk, await desk.of_expert(setup.expert))):  # The last one's level holds.
        if not (central := await each.policies.central(setup.expert.name)).bounds:
            return setup
        if why := await desk.policies.holder.against_computer(central, computer):
            others = [
                x.name for x in (await desk.roster.current()).values() if not central.against_computer(x)
            ]
            refuse(f"{why}. Choose another computer: {', '.join(others)}" if others else why)
        refuse("" if setup.model == NO_MODEL else central.against_model(setup.model))
    if LEVELS.index(setup.access) <= LEVELS.index(central.access):
        return setup
    refuse(f"{central.access_by} allows at most {central.access} access" if named else "")
    return replace(setup, access=central.access)


async def require_computer(desk: Desk, computer: Enrolled) -> None:
    refuse((await desk.policies.central()).against_computer(computer))


async def against_chat(desk: Desk, name: str) -> str:
    """Replies and notices go there with no step."""
    return (await desk.policies.central()).against("connectors", name, BUILT_IN)


async def require_downloads(desk: Desk, task: Task | None = None) -> None:
    """Before a file leaves for a person's own device."""
    for each in dict.fromkeys((desk, await desk.identity(task) if task else desk)):
        refuse((await each.policies.central(*(task.experts if task else ()))).against_downloads)
