"""An organisation's accounts."""

from dataclasses import dataclass

from fastapi import APIRouter

from deskhand.core.accounts import Account, Role
from deskhand.server.given import ANYONE, TheCaller

router = APIRouter()


@dataclass(frozen=True)
class Me:
    account: Account | None
    """None for the owner."""
    roles: tuple[Role, ...]
    organisation: bool
    """Whether there is one. A person on their own computer is shown nothing of it."""


@router.get("/me", dependencies=ANYONE)
async def me(caller: TheCaller) -> Me:
    return Me(caller.account, caller.roles, bool(caller.account or await caller.desk.directory.all()))
