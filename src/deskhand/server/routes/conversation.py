"""A task as cards."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from deskhand.desk.conversation import pages
from deskhand.desk.conversation.cards import StepInFull, Unabridged
from deskhand.server.encoding import Json
from deskhand.server.given import Log, TheDesk, TheService

router = APIRouter(prefix="/tasks/{id}/conversation")


@router.get("", response_model=pages.CardPage)
async def cards(
    service: TheService,
    log: Log,
    before: Annotated[int | None, Query(ge=1, description="A card's `n`.")] = None,
    after: Annotated[int | None, Query(ge=0, description="A card's `n`.")] = None,
    around: Annotated[int | None, Query(ge=1, description="An event's number.")] = None,
    since: Annotated[int | None, Query(ge=0, description="An event's number.")] = None,
) -> Response:
    """A page of cards, by default the latest. `since` gives all that changed between `after` and `before`."""
    return Json(pages.page(service, log, before=before, after=after, around=around, since=since))


@router.get("/steps/{n}", response_model=StepInFull)
async def step_in_full(desk: TheDesk, log: Log, n: int) -> Response:
    return Json(pages.step_in_full(desk, log.task, n))


@router.get("/texts/{seq}", response_model=Unabridged)
async def unabridged(log: Log, seq: int) -> Response:
    """A reply's reasoning, or a compaction's summary."""
    return Json(pages.unabridged(log, seq))
