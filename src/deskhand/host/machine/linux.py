"""Linux, as logind, NetworkManager and the screen savers tell of it."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from deskhand.host.machine.bus import Bus, session_address, system_address
from deskhand.host.machine.system import WHY_AWAKE, Seen, holding

_LOGIN = "org.freedesktop.login1"
_LOGIND = (_LOGIN, "/org/freedesktop/login1", f"{_LOGIN}.Manager")
_NETWORK = (
    "org.freedesktop.NetworkManager",
    "/org/freedesktop/NetworkManager",
    "org.freedesktop.NetworkManager",
)
_GNOME = ("org.gnome.SessionManager", "/org/gnome/SessionManager", "org.gnome.SessionManager")
_GNOME_SUSPEND = 4
_SAVERS = [
    (f"org.{maker}.ScreenSaver", f"/org/{maker}/ScreenSaver", f"org.{maker}.ScreenSaver")
    for maker in ("freedesktop", "gnome", "cinnamon", "mate", "xfce")
]
_OFFLINE = range(10, 70)
"""NetworkManager's states from asleep to connected with no way to the internet."""
_GRAPHICAL = ("x11", "wayland", "mir")
# From systemd 257 on, a plain block would also refuse the user's own wish to sleep.
_BLOCKS = (("sleep", "block-weak"), ("sleep", "block"), ("idle", "block"))
_NO_LOGIND = (
    "There is no logind here, so the computer is not kept awake, "
    "and sleep, logout and shutdown are not noticed."
)


class ThisSystem:
    def __init__(self) -> None:
        self._system, self._session = Bus(), Bus()
        self._changed = asyncio.Event()
        self._sleeps: deque[bool] = deque()
        """Each is reported, however soon the next one follows."""
        self._asleep = self._ending = self._had_screen = False
        self._delay: int | None = None

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        rules = [f"sender='{_LOGIN}'", f"sender='{_NETWORK[0]}',path='{_NETWORK[1]}',member='StateChanged'"]
        rules += [f"member='NameOwnerChanged',arg0='{name}'" for name in (_LOGIN, _NETWORK[0])]
        try:
            await self._system.open(system_address(), rules, self._hear)
            savers = [f"interface='{interface}',member='ActiveChanged'" for _, _, interface in _SAVERS]
            await self._session.open(session_address(), savers, self._hear)
            yield
        finally:
            await asyncio.gather(self._system.close(), self._session.close())

    async def look(self) -> Seen:
        logind, network = await asyncio.gather(*map(self._system.properties, (_LOGIND, _NETWORK)))
        self._asleep = self._sleeps.popleft() if self._sleeps else bool(logind.get("PreparingForSleep"))
        self._ending = bool(logind.get("PreparingForShutdown"))
        user, session, remote = await self._login()
        screen = session.get("Type") in _GRAPHICAL and session.get("State") != "closing"
        self._had_screen |= screen
        saving = await asyncio.gather(*(self._session.call(saver, "GetActive") for saver in _SAVERS))
        left = not (screen or remote) and (self._had_screen or user.get("State") == "closing")
        conditions = holding(
            {
                "sleep": self._asleep,
                "shutdown": self._ending,
                "offline": network.get("State") in _OFFLINE,
                "logout": logind and left,
                "locked": any(saving) or (screen and session.get("LockedHint")),
                "switched": screen and not session.get("Active"),
            }
        )
        return Seen(conditions, session.get("Id"), bool(user.get("Linger")), "" if logind else _NO_LOGIND)

    async def news(self) -> None:
        if self._asleep or self._ending:
            self._system.release(self._delay)
            self._delay = None
        elif self._delay is None:
            self._delay = await self._inhibit("sleep:shutdown", "delay", "To record why tasks pause")
        if not self._sleeps:
            await self._changed.wait()
        self._changed.clear()

    @asynccontextmanager
    async def awake(self) -> AsyncIterator[None]:
        # Before systemd 257 a user's lock does not bind that user's own desktop, so GNOME is told too.
        cookie = await self._session.call(_GNOME, "Inhibit", "susu", "Deskhand", 0, WHY_AWAKE, _GNOME_SUSPEND)
        for what, mode in _BLOCKS:
            if (lock := await self._inhibit(what, mode, WHY_AWAKE)) is not None:
                break
        try:
            yield
        finally:
            self._system.release(lock)
            if cookie is not None:
                await self._session.call(_GNOME, "Uninhibit", "u", cookie)

    async def _login(self) -> tuple[dict[str, Any], dict[str, Any], bool]:
        """The user, the session, and whether this process was started with no screen, as over SSH.

        Such a process outlives its session only by the user's wish. Any other follows the user's screen
        from one login to the next.
        """
        own = await self._read(
            await self._system.call(_LOGIND, "GetSessionByPID", "u", os.getpid()), "Session"
        )
        user = await self._read(await self._system.call(_LOGIND, "GetUser", "u", os.getuid()), "User")
        if own.get("Type") in _GRAPHICAL and own.get("State") != "closing":
            return user, own, False
        if own and own.get("Type") not in _GRAPHICAL and not own.get("Class", "").startswith("manager"):
            return user, own, True
        sessions = [await self._read(path, "Session") for _, path in user.get("Sessions", ())]
        screens = [each for each in sessions if each.get("Type") in _GRAPHICAL and each["State"] != "closing"]
        self._had_screen |= own.get("Type") in _GRAPHICAL
        return user, max(screens, key=lambda each: each["Active"], default={}), False

    async def _read(self, path: str | None, kind: str) -> dict[str, Any]:
        return await self._system.properties((_LOGIN, path, f"{_LOGIN}.{kind}")) if path else {}

    async def _inhibit(self, what: str, mode: str, why: str) -> int | None:
        lock: int | None = await self._system.call(_LOGIND, "Inhibit", "ssss", what, "Deskhand", why, mode)
        return lock

    def _hear(self, member: str, body: list[Any]) -> None:
        if member == "PrepareForSleep":
            self._sleeps.append(bool(body[0]))
        self._changed.set()
