"""The other end of a line: answering calls, many at once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from deskhand.computers import protocol as p
from deskhand.computers.line import Line
from deskhand.computers.link import FAILURES, OnReceipt
from deskhand.computers.wire import Misfit
from deskhand.core.computers import Away
from deskhand.core.errors import DeskhandError
from deskhand.host.opening import cause

Handler = Callable[[p.Call, OnReceipt], Awaitable[Any]]

logger = logging.getLogger(__name__)


async def answer(
    line: Line, greeting: p.Greeting, handle: Handler, on_welcome: Callable[[], None] = lambda: None
) -> p.Leaving | None:
    """Until the line ends, which cancels the calls. Returns the caller's last word, if it had one."""
    calls: dict[int, asyncio.Task[None]] = {}

    async def reply(call: p.Call) -> None:
        try:
            line.send(p.Answer(call.id, await handle(call, line.send)))
        except Away:
            pass  # A relay says so once, for all its calls.
        except Exception as error:
            line.send(_failure(call, error))
        finally:
            calls.pop(call.id, None)

    line.send(greeting)
    try:
        with suppress(Misfit):
            while message := await line.receive():
                match message:
                    case p.Call() if message.id not in calls:
                        calls[message.id] = asyncio.create_task(reply(message))
                    case p.Cancel() if message.id in calls:
                        calls[message.id].cancel()
                    case p.Welcome():
                        on_welcome()
                    case p.Leaving():
                        return message
        return None
    finally:
        for call in (left := list(calls.values())):
            call.cancel()
        await asyncio.gather(*left, return_exceptions=True)


def _failure(call: p.Call, error: Exception) -> p.Failure:
    if kind := next((kind for kind in FAILURES if isinstance(error, kind)), None):
        return p.Failure(call.id, kind.__name__, str(error))
    if isinstance(error, OSError):
        return p.Failure(call.id, DeskhandError.__name__, f"It failed: {cause(error)}.")
    logger.error("The call %s met a fault in Deskhand.", call.method, exc_info=error)
    return p.Failure(call.id, DeskhandError.__name__, f"Deskhand met a fault on that computer: {error!r}")
