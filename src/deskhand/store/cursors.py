"""For a projection that keeps, in a column of `heads`, how far it has read each list."""

from typing import Literal

from deskhand.core.events import EVENT_TYPES, Event
from deskhand.store.chain import START, Mark
from deskhand.store.database import Connection
from deskhand.store.journal import RUNS, Altered

Cursor = Literal["metered", "audited"]


def behind(connection: Connection, cursor: Cursor) -> list[tuple[str, int]]:
    """The lists that have grown, each with the last event that was read."""
    query = f"SELECT list, {cursor} FROM heads WHERE {cursor} < seq AND list != ?"
    return connection.execute(query, (RUNS,)).fetchall()


def mark(connection: Connection, list_id: str, seq: int) -> Mark:
    if not seq:
        return START
    query = "SELECT hash FROM events WHERE list = ? AND seq = ?"
    if not (row := connection.execute(query, (list_id, seq)).fetchone()):
        raise Altered(list_id)
    return Mark(seq, row[0])


def move(connection: Connection, cursor: Cursor, list_id: str, done: int, to: int) -> bool:
    """False if another process has gone on from there, deleted the task, or begun the projection anew."""
    query = f"UPDATE heads SET {cursor} = ? WHERE list = ? AND {cursor} = ?"
    return bool(connection.execute(query, (to, list_id, done)).rowcount)


def all_but(*kinds: type[Event]) -> frozenset[str]:
    return frozenset(EVENT_TYPES) - {kind.__name__ for kind in kinds}
