"""File locks, each of which ends with its process however that ends."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from deskhand.store.database import Connection


class _Kept:
    async def lost(self) -> None:
        """Never: the system takes no lock from a process that lives."""
        await asyncio.Event().wait()


@asynccontextmanager
async def attempt(path: Path) -> AsyncIterator[_Kept | None]:
    lock = FileLock(path, timeout=0, thread_local=False)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield _Kept() if lock.is_locked else None
    finally:
        lock.release()


class Watcher:
    """`join` and `watched` are called inside a transaction, which keeps one from cutting into the other."""

    def __init__(self, folder: Path, task_id: str) -> None:
        self._folder = folder
        self._place = FileLock(folder / f"{task_id}.{uuid.uuid4().hex}", timeout=0, thread_local=False)

    def join(self, connection: Connection) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._place.acquire()

    async def leave(self) -> None:
        _remove(self._place)


def watched(folder: Path, task_id: str) -> bool:
    for file in folder.glob(f"{task_id}.*"):
        try:
            (left := FileLock(file, timeout=0)).acquire()
        except Timeout:
            return True
        _remove(left)
    return False


def _remove(place: BaseFileLock) -> None:
    place.release()
    with suppress(OSError):
        Path(place.lock_file).unlink()
