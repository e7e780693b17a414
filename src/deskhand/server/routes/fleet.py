"""The devices of all accounts."""

from fastapi import APIRouter

from deskhand.desk.organisation import devices
from deskhand.server.given import Line, TheDesk, needing

router = APIRouter(prefix="/organisation/devices")


@router.get("", dependencies=needing("administrator", "auditor"))
async def list_devices(desk: TheDesk) -> list[devices.OwnedDevice]:
    """Every account's computers, paired devices and chats, the revoked ones too."""
    return await devices.list_all(desk)


@router.delete("/{account}/{id}", status_code=204, dependencies=needing("administrator"))
async def revoke(desk: TheDesk, account: Line, id: Line) -> None:
    """A cloud computer is removed, even with unfinished tasks."""
    await devices.revoke(desk, account, id)
