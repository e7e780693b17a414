"""The inbox of notices, and how far each has got on each way to the user."""

import time
from collections.abc import Collection
from dataclasses import replace

from deskhand.core.codec import canonical
from deskhand.core.notices import Notice
from deskhand.core.wording import clipped
from deskhand.store.bell import EVERY, Bell
from deskhand.store.database import Connection, Database, transaction
from deskhand.store.words import storable

_LONGEST_TITLE, _LONGEST_TEXT = 200, 2000
_UNCLAIMED_SECONDS = 60
_NO_SERVER = "Deskhand is not running, so nothing sends it. `deskhand service install` starts it at login."


class Notices:
    def __init__(self, database: Database, bell: Bell) -> None:
        self._database, self._bell = database, bell

    async def post(self, notice: Notice) -> None:
        """It is on disk when this returns. A key that is known changes nothing."""

        def work(connection: Connection) -> bool:
            with transaction(connection, durable=True):
                return self.write(connection, notice)

        if await self._database.run(work):
            self._bell.ring(EVERY)

    def write(self, connection: Connection, notice: Notice) -> bool:
        """Post inside the caller's transaction. The caller rings the bell."""
        title, text = clipped(notice.title, _LONGEST_TITLE), clipped(notice.text, _LONGEST_TEXT)
        kept = replace(
            notice, title=storable(title), text=storable(text), files=tuple(map(storable, notice.files))
        )
        row = (notice.key, notice.task, time.time(), canonical(kept).decode())
        query = "INSERT OR IGNORE INTO notices (key, task, at, notice) VALUES (?, ?, ?, ?)"
        return bool(connection.execute(query, row).rowcount)

    async def undelivered(self, keys: Collection[str]) -> dict[str, str]:
        """Those that are unread and could not be sent, each with why. Sending is still tried."""
        query = (
            "SELECT key, coalesce(problem, ?) FROM notices LEFT JOIN deliveries USING (n) "
            "WHERE key IN (SELECT value FROM json_each(?)) AND NOT read "
            "AND (problem != '' OR NOT addressed AND at < ?)"
        )
        values = (_NO_SERVER, canonical([*keys]).decode(), time.time() - _UNCLAIMED_SECONDS)
        return await self._database.run(lambda connection: dict(connection.execute(query, values)))
