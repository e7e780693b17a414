"""Running jobs on many files in few children, so that one bad file costs only itself."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

from deskhand.core.errors import DeskhandError
from deskhand.documents.jobs import Job
from deskhand.host.parsing.parent import Lost, started
from deskhand.host.parsing.protocol import Source
from deskhand.host.site import Site

Answer = TypeVar("Answer")


async def parse_each(
    site: Site,
    work: Sequence[tuple[Job[Answer], Source]],
    halt: asyncio.Event,
    seconds: float,
    take: Callable[[Job[Answer], Answer | DeskhandError], None],
) -> None:
    """`seconds` is for each job. Once `halt` is set, the rest are left with no call to `take`."""
    waiting = deque(work)
    while waiting and not halt.is_set():
        batch = list(waiting)
        present = _present(batch)
        async with started(site, batch, halt) as child:
            for job, _ in batch:
                try:
                    take(job, await child.answer(job, seconds))
                except Lost as error:
                    # A file that goes while the sandbox is built stops it, and the first job is not to blame.
                    if not halt.is_set() and _present(batch) >= present:
                        take(waiting.popleft()[0], error)
                    break
                except DeskhandError as error:
                    take(job, error)
                waiting.popleft()


def _present(batch: Sequence[tuple[object, Source]]) -> int:
    return sum(os.path.exists(source.path) for _, source in batch)
