"""How much memory a child uses. Measured from outside, as native code can keep its own threads waiting."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

import psutil


def used_by(supervisor: int) -> int:
    """In bytes: all processes below this one, and the files that their sandbox keeps in memory."""
    resident = 0
    volumes: dict[int, int] = {}
    for process in _below(supervisor):
        with suppress(psutil.Error, OSError):
            resident += process.memory_info().rss
            volumes.update(_private_volumes(process.pid))
    return resident + sum(volumes.values())


def _below(supervisor: int) -> list[psutil.Process]:
    try:
        return psutil.Process(supervisor).children(recursive=True)
    except psutil.Error:
        return []


def _private_volumes(pid: int) -> Iterator[tuple[int, int]]:
    if sys.platform != "linux":
        return
    for folder in ("/tmp", "/dev"):
        theirs = f"/proc/{pid}/root{folder}"
        if (device := os.stat(theirs).st_dev) != os.stat(folder).st_dev:
            volume = os.statvfs(theirs)
            yield device, (volume.f_blocks - volume.f_bfree) * volume.f_frsize
