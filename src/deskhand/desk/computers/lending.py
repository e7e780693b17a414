"""`deskhand join`: this computer works for a hub. It opens no journal and needs no model."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress

from filelock import FileLock, Timeout

from deskhand.computers.attendant import Attendant
from deskhand.computers.joining import Hub, Joined
from deskhand.core.bounds import Access
from deskhand.core.computers import AwayCause
from deskhand.core.conditions import Condition
from deskhand.core.errors import WrongCall
from deskhand.host.machine.watch import Listener, Machine

_SIGNALS: dict[str, AwayCause] = {"SIGINT": "exited", "SIGTERM": "exited", "SIGHUP": "logged_out"}
_CONDITIONS: dict[Condition, AwayCause] = {"shutdown": "exited", "logout": "logged_out", "sleep": "asleep"}


async def lend(hub: Hub, folder: str, access: Access, tell: Callable[[str], None]) -> None:
    """Until a signal."""
    hub.folders.create()
    attendant = Attendant(hub.folders, hub.home, folder, access)
    try:
        with FileLock(hub.home / "lock", timeout=0):
            joined = Joined(hub, attendant, tell)
            async with attendant.working(), attendant.machine.watching(_heeding(attendant.machine, joined)):
                await _until_a_signal(joined)
    except Timeout:
        raise WrongCall(f"This computer is joined to that hub as {hub.name} already.") from None


def _heeding(machine: Machine, joined: Joined) -> Listener:
    """Sleep and shutdown wait a moment for this, so the hub learns why the link ends."""
    had_session = False

    async def listener() -> None:
        nonlocal had_session
        seen = machine.seen
        had_session |= bool(seen.session)
        holding = seen.conditions if had_session and not seen.lingers else seen.conditions - {"logout"}
        if cause := next((cause for name, cause in _CONDITIONS.items() if name in holding), None):
            await joined.leave(cause)
        else:
            joined.come_back()

    return listener


async def _until_a_signal(joined: Joined) -> None:
    loop, causes = asyncio.get_running_loop(), asyncio.Queue[AwayCause]()
    for name, cause in _SIGNALS.items():
        # One that is ignored, as under `nohup`, stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_, cause=cause: loop.call_soon_threadsafe(causes.put_nowait, cause))
    staying, ending = asyncio.create_task(joined.stay()), asyncio.create_task(causes.get())
    try:
        await asyncio.wait((staying, ending), return_when=asyncio.FIRST_COMPLETED)
        if ending.done():
            await joined.leave(ending.result())
    finally:
        ending.cancel()
        staying.cancel()
        with suppress(asyncio.CancelledError):
            await staying
