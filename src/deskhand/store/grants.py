"""The grants in the desk's list."""

import time

from deskhand.core.events import Actor, Granted, Record, Revoked, TaskListed
from deskhand.core.rules import Grant
from deskhand.store.database import Connection
from deskhand.store.journal import DESK, Journal


class Grants:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._grants: dict[str, Grant] = {}
        self._seq = 0

    async def current(self) -> list[Grant]:
        """Read afresh each time, so that revoking from any process holds from the next step on."""
        head, records = await self._journal.database.run(self._news)
        for record in records:
            if record.seq <= self._seq:
                continue
            self._seq = record.seq
            match record.event:
                case Granted(grant):
                    self._grants[grant.id] = grant
                case Revoked(grant_id):
                    self._grants.pop(grant_id, None)
        self._seq = max(self._seq, head)
        return [grant for grant in self._grants.values() if grant.until is None or time.time() < grant.until]

    async def give(self, grant: Grant, by: Actor) -> None:
        await self._journal.append(DESK, [Granted(grant)], by)

    async def revoke(self, grant_id: str, by: Actor) -> None:
        await self._journal.append(DESK, [Revoked(grant_id)], by)

    def _news(self, connection: Connection) -> tuple[int, list[Record]]:
        """Going by the head, so that no step looks again through the entries of all the tasks there are."""
        [head] = connection.execute("SELECT seq FROM heads WHERE list = ?", (DESK,)).fetchone() or [0]
        if head <= self._seq:
            return head, []
        return head, self._journal.records(connection, DESK, self._seq, skipping=TaskListed.__name__)
