"""Running a job on a file: here for plain text and CSV, and in a capped, sandboxed child for the rest."""

import asyncio
import json
import os
import sys
from typing import TypeVar

from deskhand.core.codec import decode
from deskhand.core.errors import DeskhandError
from deskhand.documents.content import ParserNeeded
from deskhand.documents.jobs import Job
from deskhand.host.existing import existing
from deskhand.host.parsing.protocol import Exit, Source
from deskhand.host.shell.confinement import Confinement
from deskhand.host.shell.process import Process, start_program
from deskhand.host.shell.sandbox import sandbox_problem
from deskhand.host.site import Site

MEMORY = 2 << 30
SECONDS = 60.0

_CHILD = (sys.executable, "-I", "-B", "-m", "deskhand.host.parsing.child")
_INSTEAD = "Make a smaller copy, or open it with a script through run_command."

Answer = TypeVar("Answer")


async def parse(site: Site, path: str, job: Job[Answer], halt: asyncio.Event) -> Answer:
    """`path` holds no links. Setting `halt` ends the child, and so does cancelling the call."""
    found = await asyncio.to_thread(_without_parsers, site, path, job)
    if not isinstance(found, Source):
        return found
    process = await _start(site, found, job)
    try:
        exited = await process.wait_unless(halt, SECONDS)
    finally:
        await process.kill()
    if exited:
        return _answer(job, process)
    if halt.is_set():
        raise DeskhandError(f"Opening {job.name} was stopped by the user.")
    raise DeskhandError(f"{job.name} takes more than {SECONDS:g} s to open, which is the limit. {_INSTEAD}")


def confinement(site: Site, path: str) -> Confinement | None:
    # The sandbox of Windows is a Linux, in which Deskhand's Python does not run.
    if sys.platform == "win32" or sandbox_problem():
        return None
    hidden = tuple(filter(os.path.exists, site.private))
    return Confinement(writable=(), readable=(path,), hidden=hidden, fixed=(), may_reach=None)


def _without_parsers(site: Site, path: str, job: Job[Answer]) -> Answer | Source:
    with existing(site, path) as file:
        try:
            return job.run(file, parsers=False)
        except ParserNeeded:
            return Source.of(path, file)


async def _start(site: Site, source: Source, job: Job[object]) -> Process:
    request = json.dumps({"job": job, "source": source, "memory": MEMORY}, default=vars)
    return await start_program([*_CHILD, request], await asyncio.to_thread(confinement, site, source.path))


def _answer(job: Job[Answer], process: Process) -> Answer:
    said = process.take_output().rstrip().rpartition("\n")[2]
    try:
        match process.exit_code:
            case Exit.ANSWERED:
                return decode(job.answer, said)
            case Exit.REFUSED:
                raise DeskhandError(decode(str, said))
    except (ValueError, RecursionError):
        raise DeskhandError(
            f"The reader of {job.name} gave an answer that is too long or makes no sense. {_INSTEAD}"
        ) from None
    if process.exit_code == Exit.OUT_OF_MEMORY:
        raise DeskhandError(
            f"{job.name} needs more than {MEMORY >> 20:,} MiB of memory to open, which is the limit. "
            + _INSTEAD
        )
    detail = f": {said[:200]}" if said else ""
    raise DeskhandError(
        f"The reader of {job.name} crashed (exit code {process.exit_code}{detail}). The file may be damaged."
    )
