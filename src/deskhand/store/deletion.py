"""Taking a whole task out of the store."""

import asyncio
from collections.abc import Sequence

from deskhand.core.events import Actor, Event, TaskDeleted
from deskhand.store import spending
from deskhand.store.chain import Mark
from deskhand.store.copying import named_payloads
from deskhand.store.database import Connection, transaction
from deskhand.store.journal import DESK, Journal


class _Named:
    """The payloads that events name."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._digests = connection, named_payloads(connection)

    def __contains__(self, digest: object) -> bool:
        if digest not in self._digests:
            # Fails if this process was frozen and lost its turn, so that the payload may be a new one.
            self._connection.execute("SELECT 1")
        return digest in self._digests


async def delete(journal: Journal, task_id: str, end: Mark, actor: Actor, also: Sequence[Event]) -> bool:
    """False if its list no longer ends at `end`. The desk's list gets a tombstone, and `also`."""

    def work(connection: Connection) -> bool:
        tombstone = TaskDeleted(task_id, *end, spending.of_task(journal, connection, task_id))
        with transaction(connection, durable=True):
            head = "DELETE FROM heads WHERE list = ? AND seq = ? AND hash = ?"
            if not connection.execute(head, (task_id, *end)).rowcount:
                return False
            journal.write(connection, DESK, [*also, tombstone], actor)
            connection.execute("DELETE FROM events WHERE list = ?", (task_id,))
            connection.execute("DELETE FROM tasks WHERE id = ?", (task_id,))
            connection.execute("DELETE FROM notices WHERE task = ?", (task_id,))
            connection.execute("DELETE FROM chat_tasks WHERE task = ?", (task_id,))
            connection.index.erase(task_id)
            return True

    def sweep(connection: Connection) -> None:
        # A payload is stored inside its event's transaction, so none can be on its way during this one.
        with transaction(connection, repeatable=True):
            journal.blobs.sweep(_Named(connection))
        connection.purge()

    async def both() -> bool:
        if deleted := await journal.database.run(work):
            await journal.database.run(sweep)
        return deleted

    # A request that is given up must not leave a deleted task's payloads behind.
    return await asyncio.shield(both())
