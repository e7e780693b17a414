"""Tokens by task, model and time: a projection that catches up when it is read.

A task counts only its own calls, so a child's are counted once. A deleted task's are in its tombstone.
"""

from collections.abc import Iterator
from contextlib import suppress

from deskhand.core.errors import DeskhandError
from deskhand.core.events import Compacted, ModelReplied, Record, Returned, TaskDeleted
from deskhand.core.messages import Usage
from deskhand.core.spending import QUARTER, Metered
from deskhand.store import cursors
from deskhand.store.database import Connection, transaction
from deskhand.store.journal import Journal

_SKIPPED = cursors.all_but(ModelReplied, Compacted, Returned, TaskDeleted)
_ADD = """
    INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (task, at, model) DO UPDATE SET
    input = spending.input + excluded.input, cached = spending.cached + excluded.cached,
    output = spending.output + excluded.output, estimates = spending.estimates + excluded.estimates
"""
_BY_MODEL = """
    SELECT model, sum(input), sum(cached), sum(output), sum(estimates) FROM spending
    WHERE at > ? AND at < ? GROUP BY model ORDER BY model
"""


async def by_model(journal: Journal, since: float, until: float) -> dict[str, Usage]:
    """Of each quarter of an hour that the period touches."""

    def work(connection: Connection) -> dict[str, Usage]:
        for list_id, done in cursors.behind(connection, "metered"):
            with suppress(DeskhandError):  # Opening it says what is wrong. The other tasks still count.
                _catch_up(journal, connection, list_id, done)
        rows = connection.execute(_BY_MODEL, (since - QUARTER, until))
        return {model: _usage(*counts) for model, *counts in rows}

    return await journal.database.run(work)


def of_task(journal: Journal, connection: Connection, task_id: str) -> tuple[Metered, ...]:
    for (done,) in connection.execute("SELECT metered FROM heads WHERE list = ?", (task_id,)).fetchall():
        _catch_up(journal, connection, task_id, done)
    query = "SELECT at, model, input, cached, output, estimates FROM spending WHERE task = ? ORDER BY at"
    rows = connection.execute(query, (task_id,))
    return tuple(Metered(at, model, _usage(*counts)) for at, model, *counts in rows)


def clear(connection: Connection) -> None:
    connection.execute("DELETE FROM spending")
    connection.execute("UPDATE heads SET metered = 0")


def _catch_up(journal: Journal, connection: Connection, list_id: str, done: int) -> None:
    known = cursors.mark(connection, list_id, done)
    records, end = journal.with_hidden().since(connection, list_id, known, skipping=_SKIPPED)
    with transaction(connection, repeatable=True):
        if not cursors.move(connection, "metered", list_id, done, end.seq):
            return
        for record in records:
            task_id = list_id
            if isinstance(record.event, TaskDeleted):
                task_id = record.event.task
                connection.execute("DELETE FROM spending WHERE task = ?", (task_id,))
            for each in _spent_in(record):
                counts = each.usage.input, each.usage.cached, each.usage.output, int(each.usage.estimated)
                connection.execute(_ADD, (task_id, each.at, each.model, *counts))


def _spent_in(record: Record) -> Iterator[Metered]:
    at = int(record.at // QUARTER * QUARTER)
    match record.event:
        case ModelReplied(usage=usage):
            yield Metered(at, record.actor.name, usage)
        case Compacted(usage=usage, model=model):
            yield Metered(at, model or "unknown", usage)
        case Returned(spent=spent, own=True):
            yield from (Metered(at, model, usage) for model, usage in spent)
        case TaskDeleted(spent=kept):
            yield from kept


def _usage(fresh_and_cached: int, cached: int, output: int, estimates: int) -> Usage:
    return Usage(int(fresh_and_cached), int(cached), int(output), bool(estimates))
