"""The task list and the search index: projections that catch up with the journal when they are read."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from deskhand.core.codec import canonical, decode
from deskhand.core.errors import DeskhandError
from deskhand.core.events import MessageSent, Mode, ModelReplied, Record, Settled, StepEnded
from deskhand.core.fold import apply, fold
from deskhand.core.task import State, Task
from deskhand.store.chain import START, Mark
from deskhand.store.database import Connection, transaction
from deskhand.store.journal import DESK, Journal

Author = Literal["user", "assistant", "tool"]

_INDEXED = 20_000
_REMEMBERED = 32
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
        self._recent: dict[str, tuple[Task, Mark]] = {}
        """The tasks that changed last, as far as they were folded. The latest comes last."""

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

    async def next_attention(self) -> float | None:
        """The nearest deadline, or 0 while a task ought to have a runner."""
        [(moment,)] = await self._query("SELECT min(attention) FROM tasks WHERE attention IS NOT NULL")
        return None if moment is None else float(moment)

    async def runnable(self) -> list[str]:
        """The pending tasks, oldest first."""
        rows = await self._query("SELECT id FROM tasks WHERE state = 'pending' ORDER BY created")
        return [task_id for (task_id,) in rows]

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
            "SELECT list, coalesce(tasks.seq, 0) AS done FROM heads LEFT JOIN tasks ON id = list "
            "WHERE heads.seq > done AND list != ?"
        )
        for task_id, done in connection.execute(behind, (DESK,)).fetchall():
            try:
                task, records = self._fold_on(connection, task_id, done)
            except DeskhandError:
                continue  # Opening it says what is wrong. It must not take the other tasks with it.
            with transaction(connection):
                _project(connection, task, records)

    def _fold_on(self, connection: Connection, task_id: str, done: int) -> tuple[Task, list[Record]]:
        """The task as it is now, with at least its records after `done`."""
        task, known = self._recent.pop(task_id, (None, START))
        if task and known.seq <= done:
            records, end = self._journal.since(connection, task_id, known)
            for record in records:
                apply(task, record)
        else:
            records, end = self._journal.since(connection, task_id, START)
            task = fold(task_id, records)
        self._recent[task_id] = task, end
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]
        return task, records


def _project(connection: Connection, task: Task, records: list[Record]) -> None:
    [done] = connection.execute("SELECT seq FROM tasks WHERE id = ?", (task.id,)).fetchone() or [0]
    # Meanwhile another process may have gone further, or have begun to make the index anew.
    if 0 < task.seq - done <= len(records):
        _list(connection, task)
        _index(connection, task.id, records[done - task.seq :])


def _list(connection: Connection, task: Task) -> None:
    waiting = task.waiting.kind if task.waiting else None
    summary = Summary(
        task.id, task.title, task.state, task.setup.mode, task.workspace, task.created, task.updated, waiting
    )
    attention = 0 if task.needs_a_runner else task.deadline
    row = (task.id, task.seq, task.created, task.updated, task.state, attention, canonical(summary).decode())
    connection.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _index(connection: Connection, task_id: str, records: list[Record]) -> None:
    for record in records:
        author, text = _passage(record)
        if text := _valid(text[:_INDEXED]):
            row = (_spaced(text), task_id, record.seq, author, text)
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
