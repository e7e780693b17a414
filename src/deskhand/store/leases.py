"""Who runs a task. The OS frees a dead holder's lock; the epoch fences one that only seemed dead."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from deskhand.store.database import Connection, Database, transaction
from deskhand.store.journal import missing


class Leases:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    @asynccontextmanager
    async def attempt(self, task_id: str) -> AsyncIterator[int | None]:
        """The new epoch while the lease is held, or None if someone else holds it."""
        lock = FileLock(self._folder / f"{task_id}.lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            held = False
        else:
            held = True
        try:
            yield (
                await self._database.run(lambda connection: _next_epoch(connection, task_id))
                if held
                else None
            )
        finally:
            if held:
                lock.release()


def _next_epoch(connection: Connection, task_id: str) -> int:
    with transaction(connection):
        connection.execute("UPDATE heads SET epoch = epoch + 1 WHERE list = ?", (task_id,))
        if not (head := connection.execute("SELECT epoch FROM heads WHERE list = ?", (task_id,)).fetchone()):
            raise missing(connection, task_id)
        return int(head[0])
