"""Watching a task's screen, taking the work over, and handing it back."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from deskhand.core.requests import Point
from deskhand.core.scenes import Gesture
from deskhand.desk import answers, takeover
from deskhand.desk.views import Task
from deskhand.server.given import Body, Log, TheDesk, TheService
from deskhand.server.routes.tasks import Settling, going_on

router = APIRouter(prefix="/tasks/{id}")


class HandingBack(Settling):
    point: Point = "current"
    note: str = ""


class Gestures(Body):
    gestures: Annotated[list[Gesture], Field(max_length=200)]


@router.post("/takeover")
async def take_over(service: TheService, log: Log) -> Task:
    await takeover.take_over(service.desk, log)
    return await going_on(service, log)


@router.get("/handback")
async def show_ways_back(desk: TheDesk, log: Log) -> list[takeover.WayBack]:
    return await takeover.ways_back(desk, log.task)


@router.post("/handback")
async def hand_back(service: TheService, log: Log, body: HandingBack) -> Task:
    answers.expect(log.task, body.request)
    await takeover.hand_back(service.desk, log, body.point, body.note)
    return await going_on(service, log)


@router.get("/screen")
async def watch(desk: TheDesk, log: Log, after: int = 0) -> takeover.Watched:
    """Waits some seconds for a frame with a later number."""
    return await takeover.watch(desk, log, after)


@router.post("/screen", status_code=204)
async def follow(desk: TheDesk, log: Log, body: Gestures) -> None:
    """Only while the task is taken over."""
    await takeover.follow(desk, log, body.gestures)
