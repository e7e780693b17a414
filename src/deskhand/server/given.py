"""What routes are handed."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field

from deskhand.core.accounts import Role
from deskhand.desk.desk import Desk
from deskhand.desk.organisation.services import Services
from deskhand.desk.service import Service
from deskhand.store.tasklog import TaskLog

Line = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00-\x1f\x7f]*$")]
"""A name, a path or an address."""


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


async def _service(request: Request) -> Service:
    service: Service = request.scope["service"]
    await service.follow_settings()
    return service


TheService = Annotated[Service, Depends(_service)]
"""The caller's own."""


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _roles(request: Request) -> tuple[Role, ...]:
    roles: tuple[Role, ...] = request.scope["roles"]
    return roles


AllServices = Annotated[Services, Depends(_services)]
"""Only for a route that wants a role."""
Roles = Annotated[tuple[Role, ...], Depends(_roles)]


def needing(*wanted: Role) -> list[Any]:
    """For a route that is for those with any of these roles."""

    async def check(roles: Roles) -> None:
        if not set(wanted) & set(roles):
            raise HTTPException(403, f"That needs the role {' or '.join(wanted)}.")

    return [Depends(check)]


async def _desk(service: TheService) -> Desk:
    return service.desk


async def _log(service: TheService, id: str) -> TaskLog:
    return await service.open(id)


TheDesk = Annotated[Desk, Depends(_desk)]
Log = Annotated[TaskLog, Depends(_log)]
"""The task that `{id}` names."""


async def _at_the_hub(desk: TheDesk) -> None:
    if desk.user.device or desk.account:
        raise HTTPException(403, "That works only at the screen of the computer that runs Deskhand.")


AT_THE_HUB = [Depends(_at_the_hub)]
"""For a route that opens a window there, or that leads to the owner's token."""


async def _ending() -> AsyncIterator[AsyncExitStack]:
    async with AsyncExitStack() as stack:
        yield stack


Ending = Annotated[AsyncExitStack, Depends(_ending)]
"""Unwound when the answer ends. FastAPI leaves a route's own generator unclosed when its reader goes."""
