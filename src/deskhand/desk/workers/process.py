"""A worker's process."""

import asyncio
import gc
import signal
from collections.abc import Callable

from deskhand.desk.desk import Desk
from deskhand.desk.organisation.services import Services


async def work(turns: int, on_ready: Callable[[str], None]) -> None:
    """Until a signal. `on_ready` gets the name of its machine."""
    ending, loop = asyncio.Event(), asyncio.get_running_loop()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: loop.call_soon_threadsafe(ending.set))
    async with Desk("app") as desk:
        await desk.directory.all()  # A journal that cannot be read ends it at once.
        gc.freeze()
        async with Services(desk, works=True, turns=turns).working():
            on_ready(desk.binding.device)
            await ending.wait()
