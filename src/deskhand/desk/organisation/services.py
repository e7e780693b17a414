"""The desks that one process keeps open: the owner's, and one for each account."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from contextvars import Context

from deskhand.core.accounts import Account
from deskhand.desk.channels import posting, serving
from deskhand.desk.desk import Desk
from deskhand.desk.notices import courier
from deskhand.desk.schedules.scheduler import Scheduler
from deskhand.desk.service import Service, carrying_on


class Services:
    def __init__(self, desk: Desk, *, works: bool) -> None:
        self.root = Service(desk, works=works)
        self._works = works
        self._open: dict[str, tuple[Service, asyncio.Task[None]]] = {}

    async def of(self, account: Account | None) -> Service:
        """None is the owner."""
        if account is None:
            return self.root
        desk = self.root.desk.of(account)
        if account.id not in self._open:
            service = Service(desk, works=self._works)
            self._open[account.id] = service, asyncio.create_task(_keep(service), context=Context())
        return self._open[account.id][0]

    @asynccontextmanager
    async def working(self, ways: Sequence[courier.Way]) -> AsyncIterator[None]:
        """`ways` reach the owner."""
        async with _on_duty(self.root, ways):
            try:
                with carrying_on():
                    for account in await self.root.desk.directory.all():
                        await self.of(account)
                yield
            finally:
                for job in (jobs := [job for _, job in self._open.values()]):
                    job.cancel()
                await asyncio.gather(*jobs, return_exceptions=True)


@asynccontextmanager
async def _on_duty(service: Service, ways: Sequence[courier.Way] = ()) -> AsyncIterator[None]:
    async with (
        service.exchange,
        service.working(),
        serving.listening(service),
        courier.working(service.desk, [*ways, posting.ToChats(service)]),
        Scheduler(service).keeping_time(),
    ):
        yield


async def _keep(service: Service) -> None:
    async with _on_duty(service):
        await asyncio.Event().wait()
