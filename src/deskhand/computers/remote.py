"""A computer at the other end of a link. Each method of `Remote` becomes a call, with no code of its own."""

from collections.abc import Awaitable, Callable
from typing import Any, cast

from deskhand.computers import protocol as p
from deskhand.computers import wire
from deskhand.computers.link import Link, OnReceipt
from deskhand.computers.sights import Sight, parted
from deskhand.core.errors import DeskhandError
from deskhand.core.orders import Abilities, Report


class RemoteComputer:
    def __init__(self, task: str, folder: str, reach: Callable[[], Awaitable[Link]]) -> None:
        self.ledger = ""
        """As it was when it was last reached."""
        self.on_receipt: OnReceipt = lambda receipt: None
        """Only an order that may change something gets receipts, and such orders run alone."""
        self._task, self._folder, self._reach = task, folder, reach
        self._fresh: dict[str, Sight] = {}
        self._abilities: tuple[p.Greeting, Abilities] | None = None

    @property
    def calls(self) -> p.Remote:
        return cast(p.Remote, self)

    async def reach(self) -> Link:
        link = await self._reach()
        self.ledger = link.greeting.ledger
        return link

    async def abilities(self) -> Abilities:
        """Asked once for each link, since every command wants them."""
        greeting = (await self.reach()).greeting
        if not self._abilities or self._abilities[0] is not greeting:
            self._abilities = greeting, await self._call("abilities")
        return self._abilities[1]

    async def recall(self, digest: str) -> Sight | None:
        """One that has only just come with its report costs no round trip."""
        sight = self._fresh.pop(digest, None) or await self.calls.sight(digest)
        return sight if sight and sight.digest == digest else None

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        if name not in p.methods():
            raise AttributeError(name)
        return lambda *given, **more: self._call(name, *given, **more)

    async def _call(self, name: str, /, *given: Any, **more: Any) -> Any:
        method, link = p.methods()[name], await self.reach()
        call = p.Call(0, self._task, self._folder, name, method.named(*given, **more))
        value = await link.call(call, lambda receipt: self.on_receipt(receipt))
        try:
            value = wire.made(method.returns, value)
        except wire.Misfit as misfit:
            raise DeskhandError(f"The computer {link.name} gave a senseless answer: {misfit}.") from None
        if isinstance(value, Report):
            value, sight = parted(value)
            self._fresh |= {sight.digest: sight} if sight else {}
        return value
