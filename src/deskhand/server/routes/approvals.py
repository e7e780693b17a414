"""The requests that wait for the caller as an approver. The first answer wins."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from deskhand.desk.organisation import approvals
from deskhand.server.given import AllServices, Body, Line, TheDesk, needing

router = APIRouter(prefix="/organisation/approvals", dependencies=needing("approver"))


class RoutedAnswer(Body):
    request: int
    """`card.seq`, so that an answer never goes to a later request."""


class RoutedYes(RoutedAnswer):
    for_task: bool = False
    """Where `card.task_scope` is not empty."""


class RoutedNo(RoutedAnswer):
    reason: Annotated[str, Field(max_length=2000)] = ""


@router.get("")
async def list_requests(desk: TheDesk) -> list[approvals.RoutedRequest]:
    return await approvals.waiting_for(desk)


@router.post("/{task}/approve", status_code=204)
async def approve(desk: TheDesk, services: AllServices, task: Line, body: RoutedYes) -> None:
    await _go_on(services, await approvals.approve(desk, task, body.request, for_task=body.for_task), task)


@router.post("/{task}/deny", status_code=204)
async def deny(desk: TheDesk, services: AllServices, task: Line, body: RoutedNo) -> None:
    await _go_on(services, await approvals.deny(desk, task, body.request, body.reason), task)


async def _go_on(services: AllServices, theirs: TheDesk, task: str) -> None:
    service = await services.of(theirs.account)
    await service.attend(await service.open(task))
