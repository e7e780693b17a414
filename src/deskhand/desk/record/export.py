"""A task's record with those of its parts, and that as one HTML file of a bounded size."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from deskhand.core.errors import NotFound
from deskhand.core.task import Task
from deskhand.core.wording import clipped
from deskhand.desk.desk import Desk
from deskhand.desk.record import chain, timeline
from deskhand.desk.record.captures import fetched
from deskhand.desk.record.summary import RecordSummary, summary
from deskhand.store.tasklog import TaskLog

if TYPE_CHECKING:
    from deskhand.desk.record.pieces import Pieces

Language = Literal["en", "zh"]
MOST_BYTES = 50 * 10**6
_LONGEST_RESULT = 2000


@dataclass(frozen=True)
class WorkRecord:
    id: str
    title: str
    workspace: str
    parent: str | None
    verdict: chain.ChainVerdict
    summary: RecordSummary
    entries: list[timeline.RecordedStep | timeline.RecordedEvent]


Gathered = Sequence[tuple[Task, WorkRecord]]


async def gather(desk: Desk, log: TaskLog) -> Gathered:
    """The task's own record first."""
    return [each async for each in _with_parts(desk, log)]


def file_name(task: Task) -> str:
    """A later export does not replace an earlier one that says something else."""
    return f"deskhand-record-{task.id}-{task.seq}.html"


async def html(desk: Desk, gathered: Gathered, language: Language) -> bytes:
    """Room goes to the summaries, then to the timelines, and what is left to snapshots and screenshots."""
    from deskhand.desk.record.pieces import Pieces

    pieces = Pieces(language, MOST_BYTES, [record for _, record in gathered])
    await asyncio.to_thread(pieces.lay_out)
    steps = [(task, each) for task, record in gathered for each in record.entries if each.kind == "step"]
    # What went wrong is what a reader looks for.
    for task, step in sorted(steps, key=lambda each: each[1].outcome == "done"):
        await _add_what_it_saw(desk, pieces, task, step)
    return await asyncio.to_thread(pieces.page, timeline.device_time(time.time()))


async def _with_parts(desk: Desk, log: TaskLog) -> AsyncIterator[tuple[Task, WorkRecord]]:
    verdict = await chain.verdict(desk, log.task.id)
    if verdict.whole:
        await log.refresh()
    task, entries = log.task, [entry for _, some in timeline.entries(log) for entry in some]
    parent = task.parent.task if task.parent else None
    record = WorkRecord(task.id, task.title, task.workspace, parent, verdict, summary(log), entries)
    yield task, record
    for part in record.summary.parts:
        try:
            child = await desk.open(part.task)
        except NotFound:  # It has not begun.
            continue
        async for each in _with_parts(desk, child):
            yield each


async def _add_what_it_saw(desk: Desk, pieces: "Pieces", task: Task, step: timeline.RecordedStep) -> None:
    ended = task.step(step.n).ended
    if not pieces.wants(task.id, step):
        return
    shot, snap = (step.scene.screenshot, step.scene.snapshot) if step.scene else ("", "")
    screenshot = await fetched(desk, task, shot, pictured=True) if shot else None
    snapshot = await fetched(desk, task, snap, pictured=False) if snap else None
    result = clipped(ended.result.strip(), _LONGEST_RESULT) if ended else ""
    pictures = ended.images if ended and not screenshot else ()
    pieces.add_seen(task.id, step, screenshot=screenshot, snapshot=snapshot, result=result, pictures=pictures)
    await asyncio.sleep(0)
