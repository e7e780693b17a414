"""Skills."""

from fastapi import APIRouter

from deskhand.desk import skills
from deskhand.server.given import TheDesk
from deskhand.skills.views import SkillView

router = APIRouter(prefix="/skills")


@router.get("")
async def list_skills(desk: TheDesk, workspace: str | None = None) -> list[SkillView]:
    """With a workspace, its own too. A task can load those whose `state` is `enabled`."""
    return await skills.list_all(desk, workspace or None)
