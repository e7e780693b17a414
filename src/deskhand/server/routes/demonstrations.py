"""Showing a job once, and making a skill of that or of a finished task."""

import asyncio
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from deskhand.desk.showing import demonstrating, proposing, reviewing
from deskhand.desk.views import Task
from deskhand.server.given import Body, Line, Log, TheDesk, TheService
from deskhand.server.routes.tasks import going_on
from deskhand.skills.drafting.draft import SkillDraft

router = APIRouter()


class NewDemonstration(Body):
    url: Line = ""
    program: Line = ""
    """In place of an address."""
    arguments: Annotated[tuple[Line, ...], Field(max_length=50)] = ()
    own_desktop: bool = False
    title: Line = ""
    workspace: Line | None = None


class Reviewed(Body):
    draft: SkillDraft


class Constraining(Reviewed):
    said: Annotated[str, Field(max_length=10_000)]


class SavingSkill(Reviewed):
    replace: bool = False
    """The user's skill of the same name, of which a copy is kept."""


@router.post("/demonstrations")
async def begin(service: TheService, body: NewDemonstration) -> Task:
    """Its task waits as in a takeover. A message to it is a constraint, and handing back finishes it."""
    start = demonstrating.Start(body.url, body.program, body.arguments, body.own_desktop, body.title)
    return await going_on(service, await demonstrating.begin(service.desk, body.workspace, start))


@router.get("/tasks/{id}/demonstration")
async def show(desk: TheDesk, log: Log) -> demonstrating.Noted:
    return await demonstrating.noted(desk, log.task)


@router.get("/tasks/{id}/skill")
async def draft(desk: TheDesk, log: Log) -> SkillDraft:
    """The server keeps no draft: the routes below take it back, with the user's changes."""
    return await asyncio.to_thread(reviewing.draft_of, desk, log)


@router.post("/tasks/{id}/skill/preview")
async def foresee(desk: TheDesk, log: Log, body: Reviewed) -> reviewing.Foreseen:
    return await asyncio.to_thread(reviewing.foresee, desk, log.task, body.draft)


@router.post("/tasks/{id}/skill/constraints")
async def constrain(desk: TheDesk, log: Log, body: Constraining) -> SkillDraft:
    return await asyncio.to_thread(reviewing.constrained, desk, body.draft, body.said)


@router.post("/tasks/{id}/skill/proposals")
async def propose(desk: TheDesk, log: Log, body: Reviewed) -> SkillDraft:
    """Sends the constraints that are not enforced, the values and the files' names to the model."""
    return await proposing.proposed(desk, log.task, body.draft)


@router.post("/tasks/{id}/skill")
async def save(service: TheService, log: Log, body: SavingSkill) -> reviewing.SavedSkill:
    saved = await reviewing.save(service.desk, log.task, body.draft, replacing=body.replace)
    service.note_edit()
    return saved
