"""Search by FTS5.

A row's task and author are words of its own. So the index gives matches newest first and applies every filter
itself, and a search reads no more rows than it needs.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from deskhand.store import words
from deskhand.store.passages import Author, Passage, Sought

PASSAGES = """
    CREATE VIRTUAL TABLE passages USING fts5 (
        task UNINDEXED, seq UNINDEXED, author UNINDEXED, tags, text, prefix = '2 3', columnsize = 0
    )
"""


class FullText:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def find(self, phrases: list[str], sought: Sought, span: tuple[int, int], limit: int) -> list[Passage]:
        tags = _tags(sought.task, sought.author, archived=sought.archived)
        query = (
            "SELECT rowid / 1000.0, task, seq, author, text FROM passages "
            "WHERE passages MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC"
        )
        found: dict[object, Passage] = {}
        with closing(self._execute(query, (" AND ".join(phrases + tags), *span))) as rows:
            for passage in map(Passage._make, rows):
                found.setdefault(passage.seq if sought.task else passage.task, passage)
                if len(found) == limit:
                    break
        return list(found.values())

    def scores(
        self, phrases: list[str], tasks: str, values: Sequence[object], latest: int
    ) -> list[tuple[float, int, str]]:
        match = f"({' OR '.join(phrases)}) AND ({words.tag('user')} OR {words.tag('assistant')})"
        query = (
            "SELECT bm25(passages, 0, 0, 0, 0, 1), rowid, task FROM passages "
            f"WHERE passages MATCH ? AND task IN ({tasks}) ORDER BY rowid DESC LIMIT ?"
        )
        return self._execute(query, (match, *values, latest)).fetchall()

    def insert(self, number: int, passage: Passage, *, archived: bool) -> None:
        _, task_id, seq, author, text = passage
        self._execute(
            "INSERT INTO passages (rowid, text, tags, task, seq, author) VALUES (?, ?, ?, ?, ?, ?)",
            (number, text, " ".join(_tags(task_id, author, archived=archived)), task_id, seq, author),
        )

    def retag(self, task_id: str, *, archived: bool) -> None:
        rows = self._execute("SELECT rowid, author FROM passages WHERE passages MATCH ?", _tags(task_id))
        for number, author in rows.fetchall():
            tags = " ".join(_tags(task_id, author, archived=archived))
            self._execute("UPDATE passages SET tags = ? WHERE rowid = ?", (tags, number))

    def untitle(self, task_id: str) -> None:
        self._execute("DELETE FROM passages WHERE passages MATCH ? AND seq IS NULL", _tags(task_id))

    def erase(self, task_id: str) -> None:
        self._execute("DELETE FROM passages WHERE passages MATCH ?", _tags(task_id))
        # The index only notes a removal, and keeps the words until it is merged.
        self._execute("INSERT INTO passages (passages) VALUES ('optimize')")

    def clear(self) -> None:
        """Deleting the rows would read each one again, and trust an index that may be spoiled."""
        self._execute("DROP TABLE passages")
        self._execute(PASSAGES)


def _tags(task_id: str | None, author: Author | None = None, *, archived: bool = False) -> list[str]:
    return [words.tag(name) for name in (task_id, author, "archived" if archived else None) if name]
