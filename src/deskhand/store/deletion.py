"""Taking a whole task out of the store, or only out of its owner's sight."""

import asyncio
from collections.abc import Sequence

from deskhand.core.events import Actor, Event, TaskDeleted, TaskHidden
from deskhand.store import cursors, spending
from deskhand.store.chain import START, Mark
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
            connection.execute("DELETE FROM actions WHERE list = ?", (task_id,))
            _unlist(connection, task_id)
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


async def hide(journal: Journal, hidden: TaskHidden, actor: Actor, also: Sequence[Event]) -> bool:
    """As `delete`, but its list stays for `Journal.with_hidden`."""
    head = "UPDATE heads SET hidden = 1, listed = seq, noticed = seq WHERE list = ? AND seq = ? AND hash = ?"

    def work(connection: Connection) -> bool:
        with transaction(connection, durable=True):
            if not connection.execute(head, (hidden.task, hidden.seq, hidden.hash)).rowcount:
                return False
            journal.write(connection, DESK, [*also, hidden], actor)
            _unlist(connection, hidden.task)
        return True

    return await journal.database.run(work)


async def hidden(journal: Journal) -> list[TaskHidden]:
    """By the signed list, so that no edit of a table gets a task erased early."""

    def work(connection: Connection) -> list[TaskHidden]:
        if not (held := {each for (each,) in connection.execute("SELECT list FROM heads WHERE hidden = 1")}):
            return []
        records, _ = journal.since(connection, DESK, START, skipping=cursors.all_but(TaskHidden))
        return [x.event for x in records if isinstance(x.event, TaskHidden) and x.event.task in held]

    return await journal.database.run(work)


def _unlist(connection: Connection, task_id: str) -> None:
    connection.execute("DELETE FROM tasks WHERE id = ?", (task_id,))
    connection.execute("DELETE FROM notices WHERE task = ?", (task_id,))
    connection.execute("DELETE FROM chat_tasks WHERE task = ?", (task_id,))
    connection.index.erase(task_id)
