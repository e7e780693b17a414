"""The database's tables, and how an older format becomes the current one."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from deskhand.core.errors import DeskhandError

_APPLICATION = int.from_bytes(b"Dskh")

# One script for each format version. A released script is never changed.
MIGRATIONS = [
    """
    CREATE TABLE events (
        list TEXT NOT NULL, seq INTEGER NOT NULL, at REAL NOT NULL, actor TEXT NOT NULL, type TEXT NOT NULL,
        version INTEGER NOT NULL, data TEXT NOT NULL, payloads TEXT NOT NULL, hash TEXT NOT NULL,
        PRIMARY KEY (list, seq)
    );
    CREATE TABLE heads (
        list TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, signature TEXT NOT NULL,
        epoch INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY, seq INTEGER NOT NULL, created REAL NOT NULL, updated REAL NOT NULL,
        state TEXT NOT NULL, attention REAL, summary TEXT NOT NULL
    );
    CREATE INDEX tasks_by_update ON tasks (updated);
    CREATE INDEX tasks_by_attention ON tasks (attention) WHERE attention IS NOT NULL;
    CREATE INDEX tasks_pending ON tasks (created) WHERE state = 'pending';
    CREATE VIRTUAL TABLE passages USING fts5 (
        words, task UNINDEXED, seq UNINDEXED, author UNINDEXED, text UNINDEXED
    );
    """,
    # The projections are made anew, and catch up when they are next read.
    """
    CREATE INDEX events_with_payloads ON events (payloads) WHERE payloads != '[]';
    ALTER TABLE heads ADD COLUMN listed INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX heads_ahead ON heads (list) WHERE listed < seq;
    DROP TABLE tasks;
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY, created REAL NOT NULL, updated REAL NOT NULL, state TEXT NOT NULL,
        attention REAL, pinned INTEGER NOT NULL, archived INTEGER NOT NULL, summary TEXT NOT NULL
    );
    CREATE INDEX tasks_in_order ON tasks (archived, pinned, updated, id);
    CREATE INDEX tasks_waiting ON tasks (pinned, updated, id) WHERE state = 'waiting_user';
    CREATE INDEX tasks_by_attention ON tasks (attention) WHERE attention IS NOT NULL;
    CREATE INDEX tasks_pending ON tasks (created) WHERE state = 'pending';
    DROP TABLE passages;
    CREATE VIRTUAL TABLE passages USING fts5 (
        task UNINDEXED, seq UNINDEXED, author UNINDEXED, tags, text, prefix = '2 3', columnsize = 0
    );
    """,
    """
    ALTER TABLE tasks ADD COLUMN expert TEXT NOT NULL DEFAULT 'assistant';
    UPDATE tasks SET summary = json_set(summary, '$.expert', expert);
    ALTER TABLE tasks ADD COLUMN child INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX tasks_by_expert ON tasks (expert, archived, child, pinned, updated, id);
    DROP INDEX tasks_in_order;
    CREATE INDEX tasks_in_order ON tasks (archived, child, pinned, updated, id);
    """,
    # What happened before there were notices is no news.
    """
    ALTER TABLE heads ADD COLUMN noticed INTEGER NOT NULL DEFAULT 0;
    UPDATE heads SET noticed = seq;
    CREATE INDEX heads_unnoticed ON heads (list) WHERE noticed < seq;
    CREATE TABLE notices (
        n INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, task TEXT, kind TEXT NOT NULL,
        at REAL NOT NULL, read INTEGER NOT NULL DEFAULT 0, addressed INTEGER NOT NULL DEFAULT 0,
        notice TEXT NOT NULL
    );
    CREATE INDEX notices_by_task ON notices (task);
    CREATE INDEX notices_unread ON notices (addressed) WHERE NOT read;
    CREATE TABLE deliveries (
        n INTEGER NOT NULL, way TEXT NOT NULL, due REAL, tries INTEGER NOT NULL DEFAULT 0,
        problem TEXT NOT NULL DEFAULT '', PRIMARY KEY (n, way)
    );
    """,
    """
    CREATE TABLE runs (
        job TEXT NOT NULL, n INTEGER NOT NULL, state TEXT NOT NULL, through REAL, task TEXT NOT NULL,
        seq INTEGER NOT NULL, retry REAL, run TEXT NOT NULL, PRIMARY KEY (job, n)
    );
    CREATE INDEX runs_to_send ON runs (retry) WHERE retry IS NOT NULL;
    CREATE INDEX runs_by_due ON runs (job, through);
    CREATE INDEX runs_followed ON runs (job, state)
        WHERE state IN ('queued', 'running', 'waiting', 'failed', 'unknown', 'cancelled');
    CREATE TABLE messages (
        job TEXT NOT NULL, recipient TEXT NOT NULL, at REAL NOT NULL, run INTEGER NOT NULL
    );
    CREATE INDEX messages_by_time ON messages (job, recipient, at, run);
    """,
    """
    ALTER TABLE tasks ADD COLUMN job TEXT;
    CREATE INDEX tasks_by_job ON tasks (job, archived, created) WHERE job IS NOT NULL;
    """,
    """
    CREATE TABLE chat_inbox (
        n INTEGER PRIMARY KEY, channel TEXT NOT NULL, id TEXT NOT NULL, at REAL NOT NULL, heard TEXT,
        UNIQUE (channel, id)
    );
    CREATE INDEX chat_inbox_untaken ON chat_inbox (channel, n) WHERE heard IS NOT NULL;
    CREATE INDEX chat_inbox_by_time ON chat_inbox (at);
    CREATE TABLE chat_outbox (n INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT NOT NULL, post TEXT NOT NULL);
    CREATE TABLE chats (
        sender TEXT NOT NULL, address TEXT NOT NULL, chat TEXT NOT NULL, PRIMARY KEY (sender, address)
    );
    CREATE TABLE chat_tasks (
        task TEXT PRIMARY KEY, sender TEXT NOT NULL, chat TEXT NOT NULL, told INTEGER NOT NULL
    );
    CREATE TABLE chat_cards (
        n INTEGER PRIMARY KEY AUTOINCREMENT, sender TEXT NOT NULL, chat TEXT NOT NULL, task TEXT NOT NULL,
        request INTEGER NOT NULL, shown REAL, UNIQUE (sender, chat, task, request)
    );
    CREATE TABLE chat_health (channel TEXT PRIMARY KEY, health TEXT NOT NULL);
    """,
    """
    CREATE TABLE claims (
        item TEXT PRIMARY KEY, task TEXT NOT NULL, seq INTEGER NOT NULL, result TEXT NOT NULL
    );
    """,
    """
    ALTER TABLE heads ADD COLUMN metered INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX heads_unmetered ON heads (list) WHERE metered < seq;
    CREATE TABLE spending (
        task TEXT NOT NULL, at INTEGER NOT NULL, model TEXT NOT NULL, input INTEGER NOT NULL,
        cached INTEGER NOT NULL, output INTEGER NOT NULL, estimates INTEGER NOT NULL,
        PRIMARY KEY (task, at, model)
    );
    CREATE INDEX spending_by_time ON spending (at);
    """,
]


def migrate(path: Path) -> None:
    """Create the database, or bring it up to date, all or nothing. The caller keeps others out."""
    if not path.exists():
        _create(path)
        return
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
        [version] = connection.execute("PRAGMA user_version").fetchone()
        if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
            raise DeskhandError(f"{path} was written by another program, and left as it is. Move it away.")
        if version > len(MIGRATIONS):
            raise DeskhandError(
                f"{path} was written by a newer Deskhand (format {version}), and left as it is. "
                "Update Deskhand to open it."
            )
        if version < len(MIGRATIONS):
            with closing(sqlite3.connect(path.with_suffix(f".format-{version}.backup"))) as backup:
                connection.backup(backup)
            # Otherwise a dropped table's words would outlast the deletion of their task.
            connection.execute("PRAGMA secure_delete = ON")
            _upgrade(connection, version)


def _create(path: Path) -> None:
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        connection.execute(f"PRAGMA application_id = {_APPLICATION}")
        _upgrade(connection, 0)
        connection.execute("PRAGMA journal_mode = WAL")
    # SQLite would replay into the new database the log of one that was moved away without it.
    if (log := Path(f"{path}-wal")).exists():
        log.rename(f"{log}.{time.time_ns()}.left")
    Path(f"{path}-shm").unlink(missing_ok=True)
    draft.replace(path)


def _upgrade(connection: sqlite3.Connection, version: int) -> None:
    scripts = ";".join(MIGRATIONS[version:])
    with connection:
        connection.executescript(f"BEGIN IMMEDIATE; {scripts}; PRAGMA user_version = {len(MIGRATIONS)};")
