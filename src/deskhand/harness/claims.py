"""Checking the files that a final reply names as made."""

from deskhand.computers.computer import Computer
from deskhand.core.files import Deliverable
from deskhand.core.fold import CHANGED_SINCE
from deskhand.core.task import Task
from deskhand.harness.mentions import Mention
from deskhand.harness.phrasing import Claim, claims_in

_MOST = 50


async def check_claims(task: Task, computer: Computer) -> list[Deliverable]:
    """The findings on each deliverable that changed since its check, and on each file the reply claims."""
    found: dict[str, Deliverable] = {}
    for file in list(task.deliverables.values()):
        if file.note == CHANGED_SINCE:
            found[file.path] = await computer.find_claimed((file.path,), frozenset({file.path})) or file
    written = _written(task)
    # `deliver` knew what a file was a copy of, and what was intended, so its word stands.
    delivered = {path: file for path, file in task.deliverables.items() if file.verified and path in written}
    for mention, claim in _claims(task):
        finding = await computer.find_claimed(mention.spellings(), written)
        finding = finding or Deliverable(mention.name, None, False, "the task made no such file")
        if finding.path in delivered and finding.size == delivered[finding.path].size:
            continue
        missing = finding.size is None and not finding.verified
        if finding.path in written or missing or (claim is Claim.MADE and not finding.verified):
            found[finding.path] = finding
    return [file for file in found.values() if not file.verified or task.deliverables.get(file.path) != file]


def _claims(task: Task) -> list[tuple[Mention, Claim]]:
    """Where nothing can be written, a reply speaks of others' files, and only its own doing is checked."""
    least = Claim.THERE if task.setup.mode == "agent" else Claim.MADE
    firmest: dict[str, tuple[Mention, Claim]] = {}
    for mention, claim in claims_in(task.reply):
        if claim >= least and (mention.name not in firmest or claim > firmest[mention.name][1]):
            firmest[mention.name] = mention, claim
        if len(firmest) == _MOST:
            break
    return list(firmest.values())


def _written(task: Task) -> frozenset[str]:
    standing = (step for step in task.steps if step.by.kind == "model" and task.outcome(step) != "undone")
    return frozenset(file.path for step in standing for file in step.files if file.change != "deleted")
