"""Which task took up an item of a recorded skill last. How it went is in that task's own list."""

from typing import NamedTuple

from deskhand.store.database import Connection, Database, transaction


class Claim(NamedTuple):
    task: str
    seq: int
    """The event that began the item there."""
    result: str = ""
    """Only for when that task has been deleted. Empty while the item has not ended."""


class Claims:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def on(self, item: str) -> Claim | None:
        return await self._database.run(lambda connection: _on(connection, item))

    async def swap(self, item: str, old: Claim | None, new: Claim) -> bool:
        """False if someone else has come between."""

        def work(connection: Connection) -> bool:
            with transaction(connection):
                if unchanged := _on(connection, item) == old:
                    connection.execute("DELETE FROM claims WHERE item = ?", (item,))
                    connection.execute("INSERT INTO claims VALUES (?, ?, ?, ?)", (item, *new))
                return unchanged

        return await self._database.run(work)


def _on(connection: Connection, item: str) -> Claim | None:
    row = connection.execute("SELECT task, seq, result FROM claims WHERE item = ?", (item,)).fetchone()
    return Claim(*row) if row else None
