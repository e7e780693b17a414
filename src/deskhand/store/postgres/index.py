"""Search that finds what FTS5 finds.

PostgreSQL's parser has other ideas of a word, and its positions end at 16,383. So FTS5 splits the text, a GIN
index finds the rows that have all the words, and a phrase is then looked for in the words as they follow.
"""

import math
import re
import sqlite3
import threading
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from deskhand.store.database import Connection
from deskhand.store.passages import Passage, Sought

PASSAGES = """
    CREATE TABLE passages (
        rowid INTEGER PRIMARY KEY, task TEXT NOT NULL, seq INTEGER, author TEXT, archived INTEGER NOT NULL,
        size INTEGER NOT NULL, text TEXT NOT NULL, words TEXT NOT NULL, lexemes tsvector NOT NULL
    );
    CREATE INDEX passages_by_task ON passages (task);
    CREATE INDEX passages_by_word ON passages USING gin (lexemes)
"""
_HAS = "(lexemes @@ ?::tsquery AND strpos(words, ?) > 0)"
_LONGEST_LEXEME = 100
_K1, _B = 1.2, 0.75
_splitting = threading.Lock()


class _Phrase(NamedTuple):
    lexemes: str
    words: str


class Lexemes:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def find(self, phrases: list[str], sought: Sought, span: tuple[int, int], limit: int) -> list[Passage]:
        if not all(wanted := [*map(_phrase, phrases)]):
            return []
        filters = {"task": sought.task, "author": sought.author, "archived": sought.archived}
        given = {column: value for column, value in filters.items() if value}
        query = (
            "SELECT rowid, task, seq, author, text FROM passages WHERE "
            + " AND ".join([_HAS] * len(wanted) + [f"{column} = ?" for column in given])
            + " AND rowid >= ? AND rowid < ? AND task != ALL(?::text[]) ORDER BY rowid DESC LIMIT ?"
        )
        values = (*(part for each in filter(None, wanted) for part in each), *given.values())
        found: dict[object, Passage] = {}
        since, until = span
        while room := limit - len(found):
            had = [] if sought.task else [*found]
            rows = self._execute(query, (*values, since, until, had, room)).fetchall()
            for until, task, seq, author, text in rows:
                found.setdefault(seq if sought.task else task, Passage(until / 1000, task, seq, author, text))
            if len(rows) < room:
                break
        return list(found.values())

    def scores(
        self, phrases: list[str], tasks: str, values: Sequence[object], latest: int
    ) -> list[tuple[float, int, str]]:
        if not (wanted := [*filter(None, map(_phrase, phrases))]):
            return []
        has_any = " OR ".join([_HAS] * len(wanted))
        query = (
            f"SELECT rowid, task, size + archived, words FROM passages WHERE ({has_any}) "
            f"AND author IN ('user', 'assistant') AND task IN ({tasks}) ORDER BY rowid DESC LIMIT ?"
        )
        rows = self._execute(query, (*(part for each in wanted for part in each), *values, latest))
        total, usual = self._execute("SELECT count(*), avg(size + archived) FROM passages").fetchone()
        rarities = [
            (re.compile(f"(?={re.escape(each.words)})"), self._rarity(each, total)) for each in wanted
        ]

        def bm25(length: float, words: str) -> float:
            counts = ((len(pattern.findall(words)), rarity) for pattern, rarity in rarities)
            return -sum(rarity * (n * (_K1 + 1) / (n + _K1 * (1 - _B + _B * length))) for n, rarity in counts)

        return [(bm25(size / usual, words), number, task) for number, task, size, words in rows]

    def insert(self, number: int, passage: Passage, *, archived: bool) -> None:
        _, task_id, seq, author, text = passage
        words = _split(text)
        # FTS5 counts a row's tags among its words.
        size, lexemes = len(words) + 1 + bool(author), [*{word[:_LONGEST_LEXEME] for word in words}]
        self._execute(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, array_to_tsvector(?::text[]))",
            (number, task_id, seq, author, archived, size, text, f" {' '.join(words)} ", lexemes),
        )

    def retag(self, task_id: str, *, archived: bool) -> None:
        self._execute("UPDATE passages SET archived = ? WHERE task = ?", (archived, task_id))

    def untitle(self, task_id: str) -> None:
        self._execute("DELETE FROM passages WHERE task = ? AND seq IS NULL", (task_id,))

    def erase(self, task_id: str) -> None:
        self._execute("DELETE FROM passages WHERE task = ?", (task_id,))

    def clear(self) -> None:
        self._execute("DELETE FROM passages")

    def _rarity(self, phrase: _Phrase, total: int) -> float:
        [having] = self._execute(f"SELECT count(*) FROM passages WHERE {_HAS}", phrase).fetchone()
        return max(math.log((total - having + 0.5) / (having + 0.5)), 1e-6)


def _phrase(quoted: str) -> _Phrase | None:
    """From FTS5's spelling, in which a star lets the last word go on. No word holds a quote."""
    if not (words := _split(quoted)):
        return None
    goes_on = quoted.endswith("*")
    lexemes = " & ".join(f"'{word[:_LONGEST_LEXEME]}'" for word in words)
    return _Phrase(lexemes + ":*" * goes_on, f" {' '.join(words)}{'' if goes_on else ' '}")


def _split(text: str) -> list[str]:
    with _splitting:
        splitter = _splitter()
        try:
            splitter.execute("INSERT INTO texts VALUES (?)", (text,))
            return [word for (word,) in splitter.execute("SELECT term FROM words ORDER BY offset")]
        finally:
            splitter.rollback()


@cache
def _splitter() -> sqlite3.Connection:
    splitter = sqlite3.connect(":memory:", check_same_thread=False)
    # It cuts a word off at 32 KB, which can be within a character.
    splitter.text_factory = lambda data: data.decode(errors="ignore")
    splitter.execute("CREATE VIRTUAL TABLE texts USING fts5 (text, content = '')")
    splitter.execute("CREATE VIRTUAL TABLE words USING fts5vocab (texts, instance)")
    return splitter
