"""Putting on record which screen content a request holds, before it leaves.

A reply would be no proof: a request that fails, or is called off, has been sent all the same.
"""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from deskhand.core.conversation import Entry
from deskhand.core.events import ScenesSent
from deskhand.core.messages import ModelRef
from deskhand.core.scenes import Sent
from deskhand.core.task import Task
from deskhand.store.tasklog import TaskLog


async def note(log: TaskLog, model: ModelRef, entries: Sequence[Entry], *, as_text: bool = False) -> None:
    """Only what that model has not had before."""
    task, name, host = log.task, str(model), urlsplit(model.base_url).netloc.rpartition("@")[2]
    had = task.sent.get((name, host), {})
    held = _held(task, entries, pictures=model.vision and not as_text)
    new = [(n, what) for n, what in held if what not in had.get(n, ()) and not (what == "notes" and n in had)]
    if new:
        await log.append(ScenesSent(name, host, tuple(new)))


def _held(task: Task, entries: Sequence[Entry], *, pictures: bool) -> Iterator[tuple[int, Sent]]:
    for entry in entries:
        yield from ((n, "notes") for n in entry.sums_up)
        for n in entry.shows:
            if (scene := task.step(n).scene) and "snapshot" in scene.to_model:
                yield n, "snapshot"
            if pictures and entry.message.images:
                yield n, "screenshot"
