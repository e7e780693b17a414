"""Seeing from outside how far a task in another process has come, without touching it."""

import sqlite3
from contextlib import closing

from tests.driver import eventually, home


def rows(query, *values):
    with closing(sqlite3.connect(home() / "journal.db", timeout=60, isolation_level=None)) as connection:
        return connection.execute(query, values).fetchall()


def recorded(kind, times=1):
    """Wait for an event of this type, and give its task's id."""
    eventually((home() / "journal.db").exists)
    query = "SELECT list FROM events WHERE type = ? ORDER BY at LIMIT 1 OFFSET ?"
    return eventually(lambda: rows(query, kind, times - 1))[0][0]


def count(kind):
    return len(rows("SELECT 1 FROM events WHERE type = ?", kind))


def followed_by(processes):
    eventually(lambda: len(list((home() / "run" / "listeners").glob("[!.]*"))) == processes)
