"""Making the file, and bringing an older format up to date."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from deskhand.core.errors import DeskhandError
from deskhand.store.migrations import scripts_after
from deskhand.store.sqlite.index import PASSAGES

_APPLICATION = int.from_bytes(b"Dskh")


def migrate(path: Path) -> None:
    """Create the database, or bring it up to date, all or nothing. The caller keeps others out."""
    if not path.exists():
        _create(path)
        return
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
        [version] = connection.execute("PRAGMA user_version").fetchone()
        if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
            raise DeskhandError(f"{path} was written by another program, and left as it is. Move it away.")
        if scripts := scripts_after(version, str(path)):
            with closing(sqlite3.connect(path.with_suffix(f".format-{version}.backup"))) as backup:
                connection.backup(backup)
            # Otherwise a dropped table's words would outlast the deletion of their task.
            connection.execute("PRAGMA secure_delete = ON")
            _upgrade(connection, scripts, version)


def _create(path: Path) -> None:
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        connection.execute(f"PRAGMA application_id = {_APPLICATION}")
        connection.execute(PASSAGES)
        _upgrade(connection, scripts_after(0, str(path)), 0)
        connection.execute("PRAGMA journal_mode = WAL")
    # SQLite would replay into the new database the log of one that was moved away without it.
    if (log := Path(f"{path}-wal")).exists():
        log.rename(f"{log}.{time.time_ns()}.left")
    Path(f"{path}-shm").unlink(missing_ok=True)
    draft.replace(path)


def _upgrade(connection: sqlite3.Connection, scripts: list[str], version: int) -> None:
    noted = f"PRAGMA user_version = {version + len(scripts)}"
    with connection:
        connection.executescript(";".join(["BEGIN IMMEDIATE", *scripts, noted]))
