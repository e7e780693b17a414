"""Who runs a task. A dead holder's lock is free; the epoch fences one that only seemed dead."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskhand.store.database import Connection, Database, Held, transaction
from deskhand.store.journal import missing


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[str, Held] = {}

    @asynccontextmanager
    async def attempt(self, task_id: str) -> AsyncIterator[int | None]:
        """The new epoch while the lease is held, or None if someone else holds it."""
        if task_id in self._held:
            yield None
            return
        async with self._database.lock(task_id) as held:
            if not held:
                yield None
                return
            self._held[task_id] = held
            try:
                yield await self._database.run(lambda connection: _next_epoch(connection, task_id))
            finally:
                self._held.pop(task_id, None)

    async def lost(self, task_id: str) -> None:
        """Returns once the lease is not this process's, as when another took it while this was frozen."""
        if held := self._held.get(task_id):
            await held.lost()


def _next_epoch(connection: Connection, task_id: str) -> int:
    with transaction(connection):
        connection.execute("UPDATE heads SET epoch = epoch + 1 WHERE list = ?", (task_id,))
        if not (head := connection.execute("SELECT epoch FROM heads WHERE list = ?", (task_id,)).fetchone()):
            raise missing(connection, task_id)
        return int(head[0])
