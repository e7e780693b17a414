"""What routes are handed."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field

from deskhand.desk.desk import Desk
from deskhand.desk.service import Service
from deskhand.store.tasklog import TaskLog

Line = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00-\x1f\x7f]*$")]
"""A name, a path or an address."""


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    await service.follow_settings()
    return service


TheService = Annotated[Service, Depends(_service)]


async def _desk(service: TheService) -> Desk:
    return service.desk


async def _log(service: TheService, id: str) -> TaskLog:
    return await service.open(id)


TheDesk = Annotated[Desk, Depends(_desk)]
Log = Annotated[TaskLog, Depends(_log)]
"""The task that `{id}` names."""


async def _at_the_hub(desk: TheDesk) -> None:
    if desk.user.device:
        raise HTTPException(403, "That works only at the screen of the computer that runs Deskhand.")


AT_THE_HUB = [Depends(_at_the_hub)]
"""For a route that opens a window there, or that leads to the owner's token."""


async def _ending() -> AsyncIterator[AsyncExitStack]:
    async with AsyncExitStack() as stack:
        yield stack


Ending = Annotated[AsyncExitStack, Depends(_ending)]
"""Unwound when the answer ends. FastAPI leaves a route's own generator unclosed when its reader goes."""
