"""One desktop, the user's or a private one, as it can be read and worked."""

import asyncio
import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module

import psutil

from deskhand.core.desktops import Where
from deskhand.core.effects import View
from deskhand.core.errors import DeskhandError
from deskhand.core.marks import Hand
from deskhand.host.desktop import outline
from deskhand.host.desktop.controls import Control, Display, Reader, Window
from deskhand.host.desktop.private import Private
from deskhand.host.desktop.programs import busy, program_of
from deskhand.host.identity import local_binding
from deskhand.host.machine.bus import Bus, session_address

NO_DESKTOP = "There is no desktop of the user's here. Deskhand has to be started from one to work on it."
_QUIET_SECONDS, _UNREST_SECONDS, _SAMPLE_SECONDS = 0.3, 8, 0.02
_LAUNCHER = ("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus")


@dataclass
class Seat:
    reader: Reader
    display: Display
    bus: Bus | None = None
    private: Private | None = None
    address: str = ""
    """Of its accessibility bus."""
    login: str | None = None
    told: dict[str, tuple[str, outline.Lines]] = field(default_factory=dict)
    """The title and controls of each window, as the model last got them."""
    _controls: dict[str, Control | None] = field(default_factory=dict)
    _menus: dict[str, Control | None] = field(default_factory=dict)
    _wholes: dict[str, Control | None] = field(default_factory=dict)

    @classmethod
    async def on(cls, private: Private) -> "Seat":
        await asyncio.to_thread(import_module, "deskhand.host.desktop.xinput")
        from deskhand.host.desktop.atspi import Atspi
        from deskhand.host.desktop.xinput import XDisplay

        display, bus = XDisplay(await asyncio.to_thread(private.connect)), Bus()
        await bus.open(private.bus_address, [], lambda *_: None)
        return cls(Atspi(bus, private.root), display, bus, private, private.bus_address)

    @classmethod
    async def of_the_user(cls) -> "Seat":
        if sys.platform != "linux" or os.environ.get("WAYLAND_DISPLAY"):
            from deskhand.host.desktop.portable import PortableDisplay, PortableReader

            return cls(PortableReader(), PortableDisplay())
        display, bus = await asyncio.to_thread(_users_display), Bus()
        from deskhand.host.desktop.atspi import Atspi

        await bus.open(address := await accessibility_address(), [], lambda *_: None)
        return cls(Atspi(bus), display, bus, address=address)

    @property
    def where(self) -> Where:
        return "private" if self.private else "user"

    def view(self, window: Window) -> View:
        return View("program", window.program, bool(self.private), window.title)

    @property
    def hand(self) -> Hand:
        return "private_desktop" if self.private else "desktop"

    @property
    def session(self) -> str:
        return f"private desktop {self.private.id}" if self.private else local_binding(self.login).session

    @property
    def frozen(self) -> bool:
        return bool(self.private and self.private.frozen)

    async def windows(self) -> list[Window]:
        return await asyncio.to_thread(self.display.windows)

    async def controls(self, window: Window) -> Control | None:
        """A program that stands still cannot be asked, and is as it was last seen."""
        if not self.frozen:
            if root := await self.reader.read(window, menus=False):
                outline.tidy(root)
            self._controls[window.key] = root
        return self.last_read(window)

    def last_read(self, window: Window) -> Control | None:
        return self._controls.get(window.key)

    async def whole(self, window: Window, root: Control | None) -> Control | None:
        """Those controls, with what is scrolled out of view."""
        if not (root and any("scrolled" in each.states for each in root.all())):
            return root
        if not self.frozen:
            if whole := await self.reader.read(window, menus=False, whole=True):
                outline.tidy(whole)
            self._wholes[window.key] = whole
        return self._wholes.get(window.key) or root

    async def menus(self, window: Window, *, anew: bool = False) -> Control | None:
        if not self.frozen and (anew or not self._menus.get(window.key)):
            self._menus[window.key] = await self.reader.read(window, menus=True)
        return self._menus.get(window.key)

    async def settle(self, pid: int | None, halt: asyncio.Event) -> None:
        """Until the programs have been idle for a moment, or show that they will not be."""
        start = quiet = time.monotonic()
        while not halt.is_set() and (now := time.monotonic()) < min(
            quiet + _QUIET_SECONDS, start + _UNREST_SECONDS
        ):
            await asyncio.sleep(_SAMPLE_SECONDS)
            if quiet == start or now - quiet < _SAMPLE_SECONDS * 2:
                processes = await asyncio.to_thread(self._processes, pid)
            quiet = time.monotonic() if busy(processes) else quiet

    async def rest(self, read: tuple[str, ...] = (), *, whole: bool = True) -> None:
        """Stops the private desktop's programs, so that whatever they change is some step's.

        Reading long lists `whole` takes time, and serves only a mark that comes next.
        """
        if not self.private or self.frozen:
            return
        self._wholes.clear()
        try:
            with suppress(DeskhandError):
                for window in await self.windows():
                    with suppress(DeskhandError):
                        if window.key not in read:
                            await self.controls(window)
                        await self.menus(window)
                        await self.whole(window, self.last_read(window) if whole else None)
        finally:
            await asyncio.to_thread(self.private.freeze)

    async def still(self) -> None:
        if self.private and not self.frozen:
            await self.settle(None, asyncio.Event())
            await self.rest()

    async def close(self) -> None:
        if self.private:
            await self.private.end()
        if self.bus:
            await self.bus.close()
        await asyncio.to_thread(self.display.close)

    def _processes(self, pid: int | None) -> list[psutil.Process]:
        if self.private:
            return self.private.everything()
        with suppress(psutil.Error):
            return [psutil.Process(pid)] if pid else []
        return []


def _users_display() -> Display:
    if not (name := os.environ.get("DISPLAY")):
        raise DeskhandError(NO_DESKTOP)
    import xcffib

    from deskhand.host.desktop.x11 import Server
    from deskhand.host.desktop.xinput import XDisplay

    try:
        return XDisplay(Server(xcffib.Connection(name), program_of, name))
    except xcffib.XcffibException:
        raise DeskhandError(NO_DESKTOP) from None


async def accessibility_address() -> str:
    if address := os.environ.get("AT_SPI_BUS_ADDRESS"):
        return address
    session = Bus()
    await session.open(session_address(), [], lambda *_: None)
    try:
        return str(await session.call(_LAUNCHER, "GetAddress") or "")
    finally:
        await session.close()
