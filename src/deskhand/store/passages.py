"""The search index: a row for each title, message and result.

A row's number is its time in milliseconds, and its task and author are words of its own. So the index gives
matches newest first and applies every filter itself, and a search reads no more rows than it needs.
"""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, NamedTuple

from deskhand.core.events import MessageSent, ModelReplied, Record, ReplayEnded, Settled, StepEnded
from deskhand.core.task import Task
from deskhand.store import words
from deskhand.store.database import Connection

Author = Literal["user", "assistant", "tool"]

_INDEXED = 20_000
_END_OF_TIME = 10.0**12


@dataclass(frozen=True)
class Sought:
    words: str
    task: str | None = None
    archived: bool = False
    """Only in archived tasks. Otherwise they are searched with the rest."""
    author: Author | None = None
    since: float | None = None
    until: float | None = None


class Passage(NamedTuple):
    """A title has no event and no author."""

    at: float
    task: str
    seq: int | None
    author: Author | None
    text: str


def find(connection: Connection, sought: Sought, limit: int) -> list[Passage]:
    if not (phrases := words.phrases(sought.words)):
        return []
    tags = _tags(sought.task, sought.author, archived=sought.archived)
    query = (
        "SELECT rowid / 1000.0, task, seq, author, text FROM passages "
        "WHERE passages MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC"
    )
    span = _number(sought.since or 0), _number(_END_OF_TIME if sought.until is None else sought.until)
    found: dict[object, Passage] = {}
    with closing(connection.execute(query, (" AND ".join(phrases + tags), *span))) as rows:
        for passage in map(Passage._make, rows):
            found.setdefault(passage.seq if sought.task else passage.task, passage)
            if len(found) == limit:
                break
    return list(found.values())


def add(connection: Connection, task: Task, records: Iterable[Record]) -> None:
    number = 0
    for record in records:
        author, text = _said(record)
        if text:
            passage = Passage(record.at, task.id, record.seq, author, text[:_INDEXED])
            number = _insert(connection, passage, after=number, archived=task.archived)


def retitle(connection: Connection, task: Task, *, replacing: bool) -> None:
    if replacing:
        connection.execute("DELETE FROM passages WHERE passages MATCH ? AND seq IS NULL", _tags(task.id))
    _insert(connection, Passage(task.created, task.id, None, None, task.title), archived=task.archived)


def retag(connection: Connection, task: Task) -> None:
    rows = connection.execute("SELECT rowid, author FROM passages WHERE passages MATCH ?", _tags(task.id))
    for number, author in rows.fetchall():
        tags = " ".join(_tags(task.id, author, archived=task.archived))
        connection.execute("UPDATE passages SET tags = ? WHERE rowid = ?", (tags, number))


def erase(connection: Connection, task_id: str) -> None:
    connection.execute("DELETE FROM passages WHERE passages MATCH ?", _tags(task_id))
    # The index only notes a removal, and keeps the words until it is merged.
    connection.execute("INSERT INTO passages (passages) VALUES ('optimize')")


def clear(connection: Connection) -> None:
    """Deleting the rows would read each one again, and trust an index that may be spoiled."""
    [definition] = connection.execute("SELECT sql FROM sqlite_master WHERE name = 'passages'").fetchone()
    connection.execute("DROP TABLE passages")
    connection.execute(definition)


def _insert(connection: Connection, passage: Passage, *, after: int = 0, archived: bool) -> int:
    at, task_id, seq, author, text = passage
    number = max(_number(at), after + 1)
    while connection.execute("SELECT 1 FROM passages WHERE rowid = ?", (number,)).fetchone():
        number += 1
    connection.execute(
        "INSERT INTO passages (rowid, text, tags, task, seq, author) VALUES (?, ?, ?, ?, ?, ?)",
        (
            number,
            words.parted(text),
            " ".join(_tags(task_id, author, archived=archived)),
            task_id,
            seq,
            author,
        ),
    )
    return number


def _number(at: float) -> int:
    return round(min(max(at, 0), _END_OF_TIME) * 1000)


def _tags(task_id: str | None, author: Author | None = None, *, archived: bool = False) -> list[str]:
    return [words.tag(name) for name in (task_id, author, "archived" if archived else None) if name]


def _said(record: Record) -> tuple[Author, str]:
    match record.event:
        case MessageSent(text=text) | Settled(text=text):
            return "user", text
        case ModelReplied(message=message):
            return "assistant", message.text
        case ReplayEnded(report):
            return "assistant", report
        case StepEnded(result=result):
            return "tool", result
        case _:
            return "tool", ""
