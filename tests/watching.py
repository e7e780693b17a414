"""Seeing from outside how far a task in another process has come, without touching it."""

import sqlite3
from contextlib import closing

from deskhand.settings.database import database_url
from tests.driver import eventually, home


def rows(query, *values):
    if url := database_url():
        return _from_postgres(url, query, values)
    with closing(sqlite3.connect(home() / "journal.db", timeout=60, isolation_level=None)) as connection:
        return connection.execute(query, values).fetchall()


def _from_postgres(url, query, values):
    import psycopg

    from deskhand.store.postgres.dialect import translated

    options = {"options": "-c search_path=deskhand", "cursor_factory": psycopg.RawCursor}
    with psycopg.connect(url, autocommit=True, **options) as connection:
        cursor = connection.execute(translated(query), values)
        return cursor.fetchall() if cursor.description else []


def _is_made():
    return rows("SELECT to_regclass('events')")[0][0] if database_url() else (home() / "journal.db").exists()


def recorded(kind, times=1):
    """Wait for an event of this type, and give its task's id."""
    eventually(_is_made)
    query = "SELECT list FROM events WHERE type = ? ORDER BY at LIMIT 1 OFFSET ?"
    return eventually(lambda: rows(query, kind, times - 1))[0][0]


def count(kind):
    return len(rows("SELECT 1 FROM events WHERE type = ?", kind))


def followed_by(processes):
    eventually(lambda: len(_listeners()) == processes)


def _listeners():
    if not database_url():
        return list((home() / "run" / "listeners").glob("[!.]*"))
    bells = "datname = current_database() AND application_name = 'deskhand bell'"
    return rows(f"SELECT 1 FROM pg_stat_activity WHERE {bells}")
