"""The experts in the desk's list."""

from deskhand.core.errors import NotFound
from deskhand.core.events import Actor, ExpertRemoved, ExpertSaved, Record
from deskhand.core.experts import ASSISTANT, Expert
from deskhand.core.wording import listed
from deskhand.store.desk_list import DeskState
from deskhand.store.journal import DESK, Journal


class Experts(DeskState):
    def __init__(self, journal: Journal) -> None:
        super().__init__(journal)
        self._saved: dict[str, Expert] = {}

    async def all(self) -> dict[str, Expert]:
        return await self._read(lambda: {ASSISTANT: Expert()} | self._saved)

    async def named(self, name: str) -> Expert:
        if name not in (experts := await self.all()):
            raise NotFound(f"There is no expert {name}. There are: {listed(list(experts), 30)}.")
        return experts[name]

    async def save(self, expert: Expert, by: Actor) -> None:
        await self._journal.append(DESK, [ExpertSaved(expert)], by)

    async def remove(self, name: str, by: Actor) -> None:
        await self._journal.append(DESK, [ExpertRemoved(name)], by)

    def _apply(self, record: Record) -> None:
        match record.event:
            case ExpertSaved(expert):
                self._saved[expert.name] = expert
            case ExpertRemoved(name):
                self._saved.pop(name, None)
