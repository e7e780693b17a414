"""Making and removing cloud computers. They are listed with the others."""

from fastapi import APIRouter
from pydantic import Field

from deskhand.desk.computers import clouds, overview
from deskhand.server.given import Body, Line, TheDesk

router = APIRouter(prefix="/computers/cloud")


class NewCloud(Body):
    name: Line
    host: Line = ""
    """As the user's SSH configuration names it. Empty is the hub."""
    throwaway: bool = False
    memory: int | None = Field(None, ge=0, le=2**50)
    """In bytes. This and the next come from the settings if left out, and 0 is no limit."""
    processes: int | None = Field(None, ge=0, le=2**22)


@router.post("")
async def make_cloud(desk: TheDesk, body: NewCloud) -> overview.ComputerView:
    """The first one builds the image, which can take many minutes."""
    made = await clouds.make(desk, **body.model_dump())
    return await overview.view(desk, await overview.named(desk, made.id))


@router.delete("/{id}", status_code=204)
async def remove_cloud(desk: TheDesk, id: Line, force: bool = False) -> None:
    """Its tasks' deliverables are fetched first. Only `force` goes on if that fails or one is unfinished."""
    await clouds.remove(desk, id, force=force)
