"""Settings."""

from fastapi import APIRouter

from deskhand.desk import configuring
from deskhand.server.given import TheDesk

router = APIRouter()


@router.get("/settings")
async def show_settings(desk: TheDesk) -> configuring.SettingsView:
    return configuring.view(desk)
