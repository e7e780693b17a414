"""Giving up a wait when the user stops or interrupts the task."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from deskhand.store.tasklog import TaskLog

T = TypeVar("T")


async def unless_halted(
    log: TaskLog, seen: int, work: Coroutine[Any, Any, T], *, or_paused: bool = False
) -> T | None:
    """None if a stop or an interrupt came after event `seen`. The work must have no effect of its own."""
    working = asyncio.create_task(work)
    halted = asyncio.create_task(log.until(lambda task: task.halted_at > seen or (or_paused and task.paused)))
    try:
        await asyncio.wait((working, halted), return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        halted.cancel()
        if working.cancel():
            await asyncio.gather(working, return_exceptions=True)
