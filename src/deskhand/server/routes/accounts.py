"""An organisation's accounts."""

from dataclasses import dataclass

from fastapi import APIRouter

from deskhand.core.accounts import Account, Role
from deskhand.server.given import Roles, TheDesk

router = APIRouter()


@dataclass(frozen=True)
class Me:
    account: Account | None
    """None for the owner."""
    roles: tuple[Role, ...]
    organisation: bool
    """Whether there is one. A person on their own computer is shown nothing of it."""


@router.get("/me")
async def me(desk: TheDesk, roles: Roles) -> Me:
    return Me(desk.account, roles, bool(await desk.directory.all()))
