"""A task's desktops: finding what a ref stands for, and looking at it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from deskhand.core.conditions import SCREEN_AWAY, Condition, closed
from deskhand.core.desktops import (
    DesktopAction,
    ListWindows,
    LookAtWindow,
    Marked,
    OpenProgram,
    Viewer,
    Where,
    WindowAim,
    WorkWindow,
)
from deskhand.core.effects import Handle, View
from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.marks import Hand
from deskhand.core.orders import Report
from deskhand.core.policy import Policy
from deskhand.core.scenes import Scene
from deskhand.core.wording import listed
from deskhand.host.desktop import aiming, private, programs, seeking
from deskhand.host.desktop.aiming import Target
from deskhand.host.desktop.controls import Window
from deskhand.host.desktop.own import OFF_LIMITS, off_limits
from deskhand.host.desktop.pixels import Spotter
from deskhand.host.desktop.refs import Referent, Refs, Sought
from deskhand.host.desktop.screen import DesktopScreen
from deskhand.host.desktop.seat import Seat
from deskhand.host.desktop.telling import Teller
from deskhand.host.machine.watch import glance
from deskhand.host.permit import Permit
from deskhand.host.screens import Screen
from deskhand.host.site import Site
from deskhand.settings.file import load_settings

HANDS: dict[Where, Hand] = {"private": "private_desktop", "user": "desktop"}
CHANGED = "The window changed after this step was checked, so nothing was done. Look again."
_CLOSED = (
    "The private desktop was closed, and with it {}: whatever was not saved is lost. "
    "Open the program again with desktop_open."
)


class Closed(DeskhandError):
    """The program has no window left."""


class Desktops:
    def __init__(self, site: Site, screens: dict[Hand, Screen]) -> None:
        self.site, self._screens = site, screens
        self.refs, self.spotter = Refs(Path(site.scenes, "refs.jsonl")), Spotter(site)
        self.viewer = Viewer(0, False)
        """The last one, for a look that no step asked for."""
        self._login: str | None = None
        self._connecting = asyncio.Lock()

    async def where(self, action: DesktopAction) -> Where:
        named = action if isinstance(action, ListWindows | OpenProgram) else action.ref
        if isinstance(named, str):
            return self.refs.find(named).where
        if self.site.confined:
            self._keep_off(named.where)
            return "private"
        if named.where or self.site.settings.desktop.default == "user":
            return named.where or "user"
        return "user" if await asyncio.to_thread(private.problem) else "private"

    def _keep_off(self, where: Where | None) -> None:
        if self.site.confined and where == "user":
            raise Refused("A shared server has only the private desktop. Join your computer to use its own.")

    async def referent(self, action: LookAtWindow | WorkWindow) -> Referent:
        if isinstance(named := action.ref, Marked):
            return Sought(await self.where(action), named.program, "", mark=named.mark)
        return self.refs.find(named)

    async def lit(self, where: Where) -> bool:
        return not await self._away(where)

    async def _away(self, where: Where) -> Condition | None:
        if where == "private":
            return None
        seen = await glance()
        self._login = seen.session
        return next((name for name in SCREEN_AWAY if name in seen.conditions), None)

    async def aim(self, action: DesktopAction) -> WindowAim:
        where = await self.where(action)
        if away := await self._away(where):
            real = isinstance(action, OpenProgram) or (isinstance(action, LookAtWindow) and action.screenshot)
            if real or away == "logout" or not load_settings(self.site.folders).desktop.while_locked:
                return WindowAim(where, waits_for=away)
        if isinstance(action, ListWindows):
            return WindowAim(where)
        if isinstance(action, OpenProgram):
            name = programs.name_for(action, self.site.workspace)
            return WindowAim(where, (Handle("program", name, "open", name, private=where == "private"),))
        referent = await self.referent(action)
        if isinstance(action, LookAtWindow):
            view = View("program", referent.program, where == "private", await self._title(referent))
            return WindowAim(where, (view,))
        try:
            target = await self.find(referent)
        except Closed:  # The step itself says so, on the record.
            return WindowAim(where, (View("program", referent.program, private=where == "private"),))
        if away and aiming.is_real(action, target):
            return WindowAim(where, waits_for=away)
        plan = await aiming.plan(action, target)
        typed = aiming.preview(action, plan, target)
        return WindowAim(
            where, aiming.effects(plan, target), typed, "\n".join(filter(None, (target.form, typed)))
        )

    async def _title(self, referent: Referent) -> str | None:
        """None if the window has gone, which the step itself says."""
        if isinstance(referent, Sought):
            return (await self.find(referent)).window.title
        _, windows = await self.windows(referent.where)
        return next((each.title for each in windows if each.key == referent.window), None)

    async def look(self, permit: Permit, action: ListWindows | LookAtWindow) -> Report:
        where, policy = await self.where(action), permit.order.policy
        if isinstance(action, ListWindows):
            return Report(await self.listing(where, policy))
        teller, referent = (
            self.teller(policy, action.viewer, await self.lit(where)),
            await self.referent(action),
        )

        async def look() -> Report:
            if not permit.covers([(target := await self.find(referent)).view]):
                raise DeskhandError(CHANGED)
            return await teller.look(target, action)

        return await self.recorded(referent, look)

    async def recorded(self, referent: Referent, work: Callable[[], Awaitable[Report]]) -> Report:
        try:
            return await work()
        except (DeskhandError, OSError) as error:
            gone = isinstance(error, Closed)
            scene = Scene(HANDS[referent.where], referent.program, "", time.time(), closed=gone)
            return Report(str(error), "failed", scene=scene, warning=closed(referent.program) if gone else "")

    def teller(self, policy: Policy, viewer: Viewer, lit: bool = True) -> Teller:
        self.viewer = viewer
        return Teller(self.site, self.refs, policy, viewer, lit)

    def opened(self, where: Where) -> Seat | None:
        screen = self._screens.get(HANDS[where])
        return screen.seat if isinstance(screen, DesktopScreen) else None

    def keep(self, seat: Seat) -> Seat:
        """As the one that was used last."""
        screen, seat.login = self._screens.pop(seat.hand, None), self._login
        self._screens[seat.hand] = screen or DesktopScreen(self, seat)
        return seat

    async def drop(self, where: Where) -> None:
        if screen := self._screens.pop(HANDS[where], None):
            await screen.close()

    async def windows(self, where: Where) -> tuple[Seat | None, list[Window]]:
        """The user's desktop is connected to anew, since they may have logged out and in."""
        async with self._connecting:
            if seat := self.opened(where):
                try:
                    return self.keep(seat), await seat.windows()
                except DeskhandError:
                    await self.drop(where)
            if where == "private":
                return None, []
            self._keep_off(where)
            seat = self.keep(await Seat.of_the_user())
            return seat, await seat.windows()

    async def find(self, referent: Referent) -> Target:
        if isinstance(referent, Sought):
            return await seeking.seek(self, referent)
        seat, windows = await self.windows(referent.where)
        program = referent.program
        if not seat or (seat.private and not referent.window.startswith(seat.private.id)):
            raise Closed(_CLOSED.format(program))
        if not (own := [each for each in windows if each.program == program]):
            raise Closed(closed(program))
        if not (window := next((each for each in own if each.key == referent.window), None)):
            raise DeskhandError("That window has closed. desktop_windows lists those that are open.")
        target = await self.target(seat, window)
        if referent.control:
            paths = target.root.paths() if target.root else ()
            if not (path := next((each for each in paths if each[-1].key == referent.control), None)):
                raise DeskhandError("That control is no longer in the window. Look again.")
            return replace(target, path=path)
        return replace(target, spot=referent if referent.words else None)

    async def target(self, seat: Seat, window: Window) -> Target:
        if not self.open_to_us(seat, window):
            raise Refused(OFF_LIMITS)
        root = await seat.controls(window)
        if not seat.private and off_limits(window, root, self.site.folders):
            raise Refused(OFF_LIMITS)
        return Target(seat, self.spotter, window, root)

    def open_to_us(self, seat: Seat, window: Window) -> bool:
        return not window.notification if seat.private else not off_limits(window, None, self.site.folders)

    async def listing(self, where: Where, policy: Policy) -> str:
        seat, windows = await self.windows(where)
        teller, rows = self.teller(policy, self.viewer), []
        for window in reversed(windows):
            verdict = policy.judge(seat.view(window)).verdict if seat else "deny"
            if seat and verdict != "deny" and self.open_to_us(seat, window):
                rows.append(f"- {teller.name(seat, window, titled=verdict == 'allow')}")
        lines = [
            f"Windows on the {'private' if where == 'private' else 'user’s'} desktop:",
            *(rows or ["none"]),
        ]
        if where == "user":
            return "\n".join(
                [*lines, "[A title shows once the user has granted its program. Looking asks them.]"]
            )
        menu = await asyncio.to_thread(programs.installed)
        names = [f"{command} ({name})" for command, name in menu.items()]
        return "\n".join(
            [*lines, f"Installed, for desktop_open: {listed(names, 80) or 'nothing with a menu entry'}."]
        )
