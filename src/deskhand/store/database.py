"""The embedded database: one connection, on a thread of its own."""

import asyncio
import errno
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from deskhand.core.errors import DeskhandError
from deskhand.store.migrations import migrate

T = TypeVar("T")
Connection = sqlite3.Connection


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = ThreadPoolExecutor(1, "database")
        self._connection: Connection | None = None

    async def run(self, work: Callable[[Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, work)

    async def close(self) -> None:
        if self._connection:
            await self.run(Connection.close)
        self._thread.shutdown()

    def _run(self, work: Callable[[Connection], T]) -> T:
        try:
            self._connection = self._connection or self._connect()
            return work(self._connection)
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self._damaged(str(error)) from error
            raise self._failed(str(error), full=name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")) from error
        except OSError as error:
            raise self._failed(str(error), full=error.errno in (errno.ENOSPC, errno.EDQUOT)) from error

    def _connect(self) -> Connection:
        # SQLite does not wait for a lock when it switches to WAL, so first starts take turns.
        with FileLock(self.path.with_suffix(".lock")):
            if self.path.exists() and self.path.stat().st_size == 0:
                raise self._damaged("it is empty")
            migrate(self.path)
            connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            connection.execute("PRAGMA secure_delete = ON")
            return connection

    def _failed(self, cause: str, *, full: bool) -> DeskhandError:
        if full:
            return DeskhandError(
                f"The disk is full, so the journal {self.path} could not be written. "
                "What it held is safe. Free some space, and try again."
            )
        return DeskhandError(f"The journal {self.path} could not be read or written: {cause}.")

    def _damaged(self, cause: str) -> DeskhandError:
        return DeskhandError(
            f"The journal {self.path} is damaged ({cause}), and was left as it is. "
            "Restore it from a backup, or move it away to start with an empty one."
        )


@contextmanager
def transaction(connection: Connection, *, durable: bool = False) -> Iterator[None]:
    """Every commit survives the process. A `durable` one, and all before it, survive a power cut."""
    connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def snapshot(connection: Connection) -> Iterator[None]:
    if connection.in_transaction:
        yield
        return
    with connection:
        connection.execute("BEGIN")
        yield
