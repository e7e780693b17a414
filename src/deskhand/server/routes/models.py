"""Models and their keys. A key goes in and never comes out."""

from fastapi import APIRouter

from deskhand.desk import models
from deskhand.server.given import TheDesk

router = APIRouter()


@router.get("/models")
async def list_models(desk: TheDesk) -> models.ModelList:
    return await models.list_all(desk)
