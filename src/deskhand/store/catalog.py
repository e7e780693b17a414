"""The task list and the search index: projections that catch up with the journal when they are read."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from deskhand.core.codec import canonical, decode
from deskhand.core.errors import DeskhandError
from deskhand.core.events import MessageSent, Mode, ModelReplied, Record, Settled, StepEnded
from deskhand.core.fold import fold
from deskhand.core.task import State, Task
from deskhand.store.database import Connection, transaction
from deskhand.store.journal import DESK, Journal

Author = Literal["user", "assistant", "tool"]

_INDEXED = 20_000
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]")


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    state: State
    mode: Mode
    workspace: str
    created: float
    updated: float
    waiting: str | None = None


@dataclass(frozen=True)
class Hit:
    task: Summary
    seq: int
    author: Author
    excerpt: str


class Catalog:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    async def tasks(self, limit: int) -> list[Summary]:
        rows = await self._query("SELECT summary FROM tasks ORDER BY updated DESC LIMIT ?", limit)
        return [decode(Summary, summary) for (summary,) in rows]

    async def ids(self, prefix: str) -> list[str]:
        query = "SELECT list FROM heads WHERE list >= ?1 AND list < ?1 || 'z' AND list != ?2 LIMIT 5"
        return await self._journal.database.run(
            lambda connection: [row[0] for row in connection.execute(query, (_valid(prefix), DESK))]
        )

    async def needing_attention(self, now: float) -> list[str]:
        """Tasks that ought to have a runner, and those whose deadline has passed."""
        return [task_id for (task_id,) in await self._query("SELECT id FROM tasks WHERE attention <= ?", now)]

    async def search(self, words: str, limit: int) -> list[Hit]:
        """For each task, the latest passage that has all the words."""
        terms = [term for term in _valid(words).split() if any(map(str.isalnum, term))]
        if not terms:
            return []
        rows = await self._query(
            "SELECT summary, max(passages.seq), author, text FROM passages JOIN tasks ON id = task "
            "WHERE words MATCH ? GROUP BY task ORDER BY updated DESC LIMIT ?",
            " ".join('"{}"*'.format(_spaced(term).replace('"', '""')) for term in terms),
            limit,
        )
        return [Hit(decode(Summary, row[0]), row[1], row[2], _excerpt(row[3], terms[0])) for row in rows]

    async def rebuild(self) -> None:
        def work(connection: Connection) -> None:
            with transaction(connection):
                connection.execute("DELETE FROM tasks")
                connection.execute("DELETE FROM passages")
            self._catch_up(connection)

        await self._journal.database.run(work)

    async def _query(self, query: str, *values: object) -> list[Any]:
        def work(connection: Connection) -> list[Any]:
            self._catch_up(connection)
            return connection.execute(query, values).fetchall()

        return await self._journal.database.run(work)

    def _catch_up(self, connection: Connection) -> None:
        behind = (
            "SELECT list FROM heads LEFT JOIN tasks ON id = list WHERE heads.seq > coalesce(tasks.seq, 0)"
        )
        for (task_id,) in connection.execute(f"{behind} AND list != ?", (DESK,)).fetchall():
            try:
                records = self._journal.whole(connection, task_id)
                task = fold(task_id, records)
            except DeskhandError:
                continue  # Opening it says what is wrong. It must not take the other tasks with it.
            with transaction(connection):
                _project(connection, task, records)


def _project(connection: Connection, task: Task, records: list[Record]) -> None:
    [done] = connection.execute("SELECT seq FROM tasks WHERE id = ?", (task.id,)).fetchone() or [0]
    if done >= task.seq:
        return
    waiting = task.waiting.kind if task.waiting else None
    summary = Summary(
        task.id, task.title, task.state, task.setup.mode, task.workspace, task.created, task.updated, waiting
    )
    connection.execute(
        "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?)",
        (
            task.id,
            task.seq,
            task.updated,
            0 if task.needs_a_runner else task.deadline,
            canonical(summary).decode(),
        ),
    )
    for record in records[done:]:
        author, text = _passage(record)
        if text := _valid(text[:_INDEXED]):
            row = (_spaced(text), task.id, record.seq, author, text)
            connection.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", row)


def _passage(record: Record) -> tuple[Author, str]:
    match record.event:
        case MessageSent(text=text) | Settled(text=text):
            return "user", text
        case ModelReplied(message=message):
            return "assistant", message.text
        case StepEnded(result=result):
            return "tool", result
        case _:
            return "tool", ""


def _spaced(text: str) -> str:
    """Chinese has no spaces, so each character is a token and a word is searched as a phrase."""
    return _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def _valid(text: str) -> str:
    return text.encode("utf-8", "replace").decode().replace("\0", " ")


def _excerpt(text: str, term: str) -> str:
    start = max(text.lower().find(term.lower()) - 30, 0)
    return ("…" if start else "") + " ".join(text[start : start + 120].split())
