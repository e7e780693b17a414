"""State that follows from the desk's own list."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeVar

from deskhand.core.events import ApiCalled, Audited, DesksWitnessed, JobSaved, MemorySaved, Record, TaskListed
from deskhand.store.chain import START
from deskhand.store.database import Connection
from deskhand.store.journal import DESK, Journal

T = TypeVar("T")


class DeskState(ABC):
    _SKIPPED: ClassVar[tuple[str, ...]] = tuple(
        kind.__name__ for kind in (TaskListed, MemorySaved, JobSaved, ApiCalled, Audited, DesksWitnessed)
    )
    """The events of which there are many."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._known = START

    @abstractmethod
    def _apply(self, record: Record) -> None: ...

    async def _read(self, look: Callable[[], T]) -> T:
        """Catches up each time, so that a change from any process holds from the next step on."""

        def work(connection: Connection) -> T:  # On the database's thread, so that readers take turns.
            self._catch_up(connection)
            return look()

        return await self._journal.database.run(work)

    def _catch_up(self, connection: Connection) -> None:
        records, self._known = self._journal.since(connection, DESK, self._known, skipping=self._SKIPPED)
        for record in records:
            self._apply(record)
