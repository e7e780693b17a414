"""A task's epochs in a file, where a computer or a thread sees, with no database, that its runner is old."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from deskhand.core import fencing
from deskhand.settings.folders import Folders

_TAIL = 4096
"""Bytes. A task that no worker can take gets a new epoch at every look."""


@contextmanager
def fenced(folders: Folders, task_id: str, epoch: int) -> Iterator[None]:
    """From now on, `fencing.check` fails for every earlier runner of the task, and later for this one."""
    (folder := folders.data / "run" / "epochs").mkdir(parents=True, exist_ok=True)
    # Appended, so that a runner which wakes just here cannot hide its successor's.
    with open(path := folder / task_id, "ab", buffering=0) as file:
        file.write(b"%d\n" % epoch)

    def is_latest() -> bool:
        with suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
            return all(int(each) <= epoch for each in file.read().split() if each.isdigit())
        return True

    with fencing.within(is_latest):
        fencing.check()
        yield
