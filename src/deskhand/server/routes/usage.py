"""What was spent on models."""

from fastapi import APIRouter

from deskhand.desk.organisation import usage
from deskhand.desk.organisation.audit import desks
from deskhand.server.given import Moment, TheDesk, needing

router = APIRouter(prefix="/usage")


@router.get("")
async def own_usage(desk: TheDesk, since: Moment = None, until: Moment = None) -> usage.UsageReport:
    """The caller's own, by model, in each quarter of an hour that the period touches."""
    return await usage.report([desk], since or 0, until)


@router.get("/all", dependencies=needing("auditor", "administrator"))
async def all_usage(desk: TheDesk, since: Moment = None, until: Moment = None) -> usage.UsageReport:
    return await usage.report(await desks.every(desk), since or 0, until)
