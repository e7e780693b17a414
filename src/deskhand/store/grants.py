"""The grants in the desk's list."""

import time

from deskhand.core.events import Actor, Granted, Revoked, TaskListed
from deskhand.core.rules import Grant
from deskhand.store.chain import START
from deskhand.store.database import Connection
from deskhand.store.journal import DESK, Journal


class Grants:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._grants: dict[str, Grant] = {}
        self._known = START

    async def current(self) -> list[Grant]:
        """Read afresh each time, so that revoking from any process holds from the next step on."""
        grants = await self._journal.database.run(self._catch_up)
        return [grant for grant in grants if grant.until is None or time.time() < grant.until]

    async def give(self, grant: Grant, by: Actor) -> None:
        await self._journal.append(DESK, [Granted(grant)], by)

    async def revoke(self, grant_id: str, by: Actor) -> None:
        await self._journal.append(DESK, [Revoked(grant_id)], by)

    def _catch_up(self, connection: Connection) -> list[Grant]:
        """On the database's thread, so that steps side by side take turns."""
        records, self._known = self._journal.since(
            connection, DESK, self._known, skipping=TaskListed.__name__
        )
        for record in records:
            match record.event:
                case Granted(grant):
                    self._grants[grant.id] = grant
                case Revoked(grant_id):
                    self._grants.pop(grant_id, None)
        return list(self._grants.values())
