"""Locks and watchers: rows that count for as long as the process that wrote them is present."""

import asyncio
import secrets
from concurrent.futures import Future
from typing import TYPE_CHECKING

from deskhand.core.errors import DeskhandError
from deskhand.store.database import Connection, transaction

if TYPE_CHECKING:
    from deskhand.store.postgres.database import Schema

HOLDS = """
    CREATE TABLE holds (
        name TEXT, token INTEGER, process INTEGER NOT NULL, since timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (name, token)
    )
"""
# A restart ends every session, so those who held something before it have a while to come back.
_STANDING = """
    SELECT 1 FROM holds WHERE name = ? AND (
        since < pg_postmaster_start_time() AND now() < pg_postmaster_start_time() + interval '10 s'
        OR process IN (
            SELECT classid::bigint << 32 | objid::bigint FROM pg_locks WHERE locktype = 'advisory'
        )
    ) LIMIT 1
"""
_LOOK_SECONDS = 0.25


def is_held(connection: Connection, name: str) -> bool:
    return bool(connection.execute(_STANDING, (name,)).fetchone())


class Hold:
    def __init__(self, schema: "Schema", name: str) -> None:
        self._schema, self._presence = schema, schema.server.presence
        self._key = name, secrets.randbits(62)
        self._sure_in: int | None = None
        """The session of this process's presence in which it was last known to stand."""
        self._refused = False
        schema.users.add(self)

    def take(self, connection: Connection) -> bool:
        """Unless another has it. Those who only follow a task do not even wait for the desk's turn."""
        if is_held(connection, self._key[0]):
            self._refused = True
            return False
        with transaction(connection):
            if free := not is_held(connection, self._key[0]):
                self._enter(connection, alone=True)  # Even if the last holder wakes just now.
        self._refused = not free
        return free

    def join(self, connection: Connection) -> None:
        self._presence.show()  # Or this process's other watchers might not count.
        self._enter(connection, alone=not is_held(connection, self._key[0]))

    async def leave(self) -> None:
        """Even if the caller is cancelled, or the server is away: this process would hold it for ever."""
        if self._refused:
            self._schema.users.discard(self)
            return
        left = self._schema.submit(self._leave)
        self._schema.users.discard(self)
        left.add_done_callback(self._owe_if_failed)
        waiting = asyncio.wrap_future(left)
        await asyncio.shield(asyncio.gather(waiting, return_exceptions=True))

    async def lost(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if (session := self._presence.sessions) != self._sure_in:
                try:
                    if not await self._schema.run(self._stands):
                        return
                except DeskhandError:
                    continue
                self._sure_in = session

    def _enter(self, connection: Connection, *, alone: bool) -> None:
        self._presence.show()
        self._sure_in = self._presence.sessions
        if alone:
            connection.execute("DELETE FROM holds WHERE name = ?", self._key[:1])
        connection.execute("INSERT INTO holds VALUES (?, ?, ?)", (*self._key, self._presence.id))

    def _stands(self, connection: Connection) -> bool:
        with transaction(connection, repeatable=True):  # Someone may be just taking it.
            query = "SELECT 1 FROM holds WHERE name = ? AND token = ?"
            return bool(connection.execute(query, self._key).fetchone())

    def _leave(self, connection: Connection) -> None:
        if self._sure_in is not None:
            with transaction(connection, repeatable=True):
                connection.execute("DELETE FROM holds WHERE name = ? AND token = ?", self._key)

    def _owe_if_failed(self, left: Future[None]) -> None:
        if left.exception() and self._sure_in is not None:
            self._presence.owed.append(
                f"DELETE FROM {self._schema.quoted}.holds WHERE token = {self._key[1]}"
            )
