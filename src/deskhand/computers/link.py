"""The hub's end of a line. It takes from the computer nothing but answers to what it has asked."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from deskhand.computers import protocol as p
from deskhand.computers.line import Line
from deskhand.computers.wire import Misfit
from deskhand.core.computers import Absence, Away
from deskhand.core.errors import DeskhandError, NotFound, Refused, WrongCall

OnReceipt = Callable[[p.Receipt], None]
FAILURES = (NotFound, WrongCall, Refused, DeskhandError)
"""The most particular first."""
OTHER_VERSION = "It runs another version of Deskhand than the hub. Install the same on both."

_OWN_CAUSES = ("asleep", "offline", "exited", "logged_out", "silent")
_LONGEST_DETAIL = 500


class Link:
    def __init__(self, name: str, line: Line, greeting: p.Greeting, *, relayed: bool) -> None:
        self.name, self.greeting, self.line = name, greeting, line
        self.absence: Absence | None = None
        """Set once it has ended."""
        self._relayed, self._ids = relayed, count(1)
        self._open: dict[int, tuple[asyncio.Future[p.Answer | p.Failure | None], OnReceipt]] = {}
        self.listening = asyncio.create_task(self._listen())

    @classmethod
    async def over(cls, name: str, line: Line, *, relayed: bool = False) -> "Link":
        """Once the computer has greeted. `relayed` is through the hub's own server."""
        link = None
        try:
            match await line.receive():
                case p.Greeting() as greeting if _is_fit(greeting):
                    link = cls(name, line, greeting, relayed=relayed)
                    return link
                case p.Leaving() as leaving:
                    raise Away(_absence(name, leaving, None, relayed))
                case None:
                    raise Away(Absence(name))
            raise Misfit
        except Misfit:
            line.send(p.Leaving("exited", detail=OTHER_VERSION))
            raise Away(Absence(name, detail=OTHER_VERSION)) from None
        finally:
            if not link:
                await line.close()

    async def call(self, call: p.Call, on_receipt: OnReceipt) -> Any:
        """Its value as plain data. The call gets an id of this link's."""
        if self.absence:
            raise Away(self.absence)
        call = replace(call, id=next(self._ids))
        self.line.send(call)
        answered = asyncio.get_running_loop().create_future()
        self._open[call.id] = (answered, on_receipt)
        try:
            answer = await answered
        except asyncio.CancelledError:
            self.line.send(p.Cancel(call.id))
            raise
        finally:
            del self._open[call.id]
        if isinstance(answer, p.Failure):
            raise next((kind for kind in FAILURES if kind.__name__ == answer.kind), DeskhandError)(
                answer.text
            )
        if answer is None:
            raise Away(self.absence or Absence(self.name))
        return answer.value

    async def close(self, absence: Absence | None = None) -> None:
        self._end(absence)
        self.listening.cancel()
        await self.line.close()

    async def _listen(self) -> None:
        with suppress(Misfit):
            while message := await self.line.receive():
                if isinstance(message, p.Leaving):
                    self._end(_absence(self.name, message, self.line.heard, self._relayed))
                    break
                if isinstance(message, p.Receipt | p.Answer | p.Failure) and message.id in self._open:
                    self._take(message)
        self._end(None)
        await self.line.close()

    def _take(self, message: p.Receipt | p.Answer | p.Failure) -> None:
        answered, on_receipt = self._open[message.id]
        if isinstance(message, p.Receipt):
            on_receipt(message)
        elif not answered.done():
            answered.set_result(message)

    def _end(self, absence: Absence | None) -> None:
        unexplained = Absence(self.name, "no_server" if self._relayed else "silent", self.line.heard)
        self.absence = self.absence or absence or unexplained
        for answered, _ in self._open.values():
            if not answered.done():
                answered.set_result(None)


def _is_fit(greeting: p.Greeting) -> bool:
    """Some of it goes on record with every step."""
    recorded = greeting.account + greeting.session + greeting.ledger
    return greeting.version == p.version() and len(recorded) <= _LONGEST_DETAIL


def _absence(name: str, leaving: p.Leaving, heard: float | None, relayed: bool) -> Absence:
    if relayed:
        return Absence(name, leaving.cause, leaving.heard, leaving.detail)
    cause = leaving.cause if leaving.cause in _OWN_CAUSES else "silent"
    return Absence(name, cause, heard, leaving.detail[:_LONGEST_DETAIL])
