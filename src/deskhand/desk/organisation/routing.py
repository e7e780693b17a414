"""Sending a request to its approver."""

from deskhand.core.accounts import Account, approving
from deskhand.core.events import RequestRouted
from deskhand.core.notices import Notice
from deskhand.core.requests import Approval
from deskhand.core.task import Task
from deskhand.desk.desk import Desk

_PAGE = "/organisation/approvals"


async def who_can_approve(desk: Desk, request: Approval) -> list[Account]:
    """Never the person whose desk this is."""
    people = approving(request.approver, await desk.directory.all())
    return [each for each in people if each.id != desk.folders.account]


async def route(desk: Desk, task: Task, request: Approval) -> None:
    await desk.root.routed.record(RequestRouted(desk.folders.account, task.id, request.approver))
    key, text = f"approval:{task.id}:{task.asked_at}", "A request waits for your approval."
    for person in await who_can_approve(desk, request):
        await desk.of(person).notices.post(Notice(key, "needs_you", desk.owner.name, text, page=_PAGE))


async def take_back(desk: Desk, task: Task, request: Approval) -> None:
    """Its notices, just before one of them answers. Afterwards, the next request's might be among those."""
    for person in await who_can_approve(desk, request):
        await desk.of(person).notices.mark_settled(f"approval:{task.id}:")
