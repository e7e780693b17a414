"""How far each task's list has been read for notices. It moves in the transaction that posts them."""

from deskhand.core import events as e
from deskhand.core.notices import Notice
from deskhand.store.database import Connection
from deskhand.store.journal import DESK
from deskhand.store.notices import Notices


def _among(*kinds: type[e.Event]) -> str:
    return f"type IN ({', '.join(repr(kind.__name__) for kind in kinds)})"


_NEW = "FROM events WHERE list = ?1 AND seq > (SELECT noticed FROM heads WHERE list = ?1)"
_RESTS = _among(e.TurnEnded, e.Asked, e.ComputerLost)
_MOVES_ON = _among(
    e.MessageSent,
    e.Settled,
    e.StopRequested,
    e.Resumed,
    e.TurnStarted,
    e.TurnTakenUp,
    e.Unpaused,
    e.ComputerBack,
)


def behind(connection: Connection) -> list[tuple[str, int, int | None]]:
    """The tasks with new events, each with its last, and the last of those at which it came to rest."""
    heads = connection.execute("SELECT list, seq FROM heads WHERE noticed < seq AND list != ?", (DESK,))
    return [(task_id, seq, _rested_at(connection, task_id)) for task_id, seq in heads.fetchall()]


def advance(connection: Connection, notices: Notices, task_id: str, seq: int, news: Notice | None) -> bool:
    """Whether the inbox changed. Past `seq` the news may be stale, so it is left for the next look."""
    if not connection.execute("SELECT 1 FROM heads WHERE list = ? AND seq = ?", (task_id, seq)).fetchone():
        return False
    # Whoever acts in a task has seen it, and a task that goes on needs nobody.
    outdated = connection.execute(
        "UPDATE notices SET read = 1 WHERE task = ?1 AND read = 0 AND EXISTS ("
        f"SELECT 1 {_NEW} AND {_MOVES_ON} AND events.at > notices.at "
        "AND (kind = 'needs_you' OR json_extract(actor, '$.kind') = 'user'))",
        (task_id,),
    ).rowcount
    connection.execute("UPDATE heads SET noticed = seq WHERE list = ? AND noticed < seq", (task_id,))
    posted = news and not notices.watched(connection, task_id) and notices.write(connection, news)
    return bool(posted or outdated)


def _rested_at(connection: Connection, task_id: str) -> int | None:
    """None for a child, whose parent asks and ends in its place."""
    child = "SELECT 1 FROM events WHERE list = ?1 AND seq = 1 AND json_extract(data, '$.parent') IS NOT NULL"
    query = f"SELECT max(seq) {_NEW} AND {_RESTS} AND NOT EXISTS ({child})"
    seq: int | None = connection.execute(query, (task_id,)).fetchone()[0]
    return seq
