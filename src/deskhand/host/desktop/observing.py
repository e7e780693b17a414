"""Watching a person's demonstration on a desktop."""

import asyncio
import os
import shlex
import shutil
import time
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, cast

import psutil

from deskhand.core.errors import DeskhandError
from deskhand.core.marks import Mark, Worked
from deskhand.core.policy import Policy
from deskhand.host.desktop import entering, marking, pixels
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.controls import Point, Window
from deskhand.host.desktop.noting import Deed, Notes
from deskhand.host.desktop.seat import Seat
from deskhand.host.desktop.sights import Click, Input, Layout, Release, layout_of, take_sight

if TYPE_CHECKING:
    from deskhand.host.desktop.hand import Desktops
    from deskhand.host.desktop.xinput import XDisplay
    from deskhand.host.desktop.xrecord import Tap

LONGEST_MINUTES: float = 30
"""On the user's own desktop."""
UNASKED_SECONDS: float = 120
"""If nobody takes the notes for so long, as when the hub is out of reach, nobody can end the watch either."""
_GLANCE_SECONDS, _LIVELY_SECONDS, _IDLE_SECONDS = 0.04, 1.5, 1
_SOONEST_SECONDS, _LATEST_SECONDS = 1, 15
"""How long the last deed waits for its result, with and without one."""


class Observer:
    def __init__(self, desktops: "Desktops", seat: Seat, policy: Policy) -> None:
        self._desktops, self._seat, self.policy = desktops, seat, policy
        self._notes, self._began = Notes(exact=bool(seat.private)), time.time()
        self._held, self._looking = AsyncExitStack(), asyncio.Lock()
        self._watching: asyncio.Task[None] | None = None
        self._inputs, self._input_at = 0, 0.0
        """Of those that may change what shows."""
        self._worked_in: set[int] = set()
        self._at_first: set[int] = set()
        self._tap: Tap | None = None
        self._over, self._asked_at = "", time.monotonic()
        self.ended = False

    async def start(self) -> None:
        if not self._seat.bus:
            raise DeskhandError(
                "A demonstration on your own desktop can be recorded only under X11, and not on macOS, "
                "Windows or Wayland. Show it in the browser or on the private desktop, or make a skill of a "
                "finished task."
            )
        try:
            self._held.push_async_callback(self._notes.echoes.close)
            await self._notes.echoes.open(self._seat.address)
            if not self._seat.private:
                await self._begin_watching()
        except BaseException:
            await self.end()
            raise

    async def before(self, given: Input) -> None:
        """On the private desktop, where an input waits until what it will reach has been read."""
        notes = self._notes
        typing = isinstance(given, Chord) and entering.writes(given) and notes.entering and not notes.stale
        if isinstance(given, Click):
            await self._look(given.point, unless=given.clicks > 1)
        elif isinstance(given, Release):
            await self._look(given.point, unless=not notes.is_drag(given.point))
        else:
            await self._look(unless=bool(typing) or (notes.stale and not isinstance(given, Chord)))
        self._take(given)

    async def drain(self, last: bool) -> tuple[Worked, ...]:
        notes, self._asked_at = self._notes, time.monotonic()
        try:
            # On the private desktop a look holds up the input, which could part a double click.
            resting = time.monotonic() > self._input_at + _SOONEST_SECONDS
            if not self.ended and (self._watching or last or (notes.deed and resting)):
                if last and notes.deed:
                    await self._seat.settle(notes.deed.window.pid, asyncio.Event())
                await self._look()
        finally:
            if last:
                await self.end()
        if (deed := notes.deed) and not notes.stale:
            patience = _SOONEST_SECONDS if deed.appeared else _LATEST_SECONDS
            if time.monotonic() > deed.at + patience:
                notes.close_deed()
        complete, notes.complete = notes.complete, []
        if self._over and not (complete or last):
            raise DeskhandError(self._over)
        return tuple([worked for each in complete for worked in await self._told(each)])

    async def end(self) -> None:
        if self._watching and self._watching is not asyncio.current_task():
            self._watching.cancel()
        self.ended = True
        self._notes.end()
        await self._held.aclose()

    @property
    def _display(self) -> "XDisplay":
        return cast("XDisplay", self._seat.display)

    async def _begin_watching(self) -> None:
        from deskhand.host.desktop.xrecord import Tap

        loop, server = asyncio.get_running_loop(), self._display.server
        tap = await asyncio.to_thread(Tap, server, lambda given: loop.call_soon_threadsafe(self._take, given))
        self._held.callback(tap.close)
        self._tap = tap
        self._at_first = set(await asyncio.to_thread(psutil.pids))
        await self._look()
        self._watching = asyncio.create_task(self._watch())

    def _take(self, given: Input) -> None:
        if not self.ended:
            self._inputs += not (isinstance(given, Chord) and entering.writes(given))
            self._input_at = time.monotonic()
            self._notes.take(given)

    async def _watch(self) -> None:
        """The user's input waits for nothing, so their windows are read ahead of it."""
        looked, deadline = 0.0, self._began + LONGEST_MINUTES * 60
        try:
            while time.time() < deadline:
                layout, now = await self._layout(), time.monotonic()
                if now > self._asked_at + UNASKED_SECONDS:
                    return
                lively = self._notes.stale or now < self._input_at + _LIVELY_SECONDS
                if lively or layout != self._notes.sight.layout or now > looked + _IDLE_SECONDS:
                    await self._look()
                    looked = time.monotonic()
                await asyncio.sleep(_GLANCE_SECONDS)
            self._over = (
                f"Recording on your own desktop ends after {LONGEST_MINUTES:g} minutes. "
                "What you did until then is kept."
            )
        finally:
            self._over = self._over or "The desktop could no longer be watched, so the recording has ended."
            await self.end()

    async def _catch_up(self) -> None:
        with suppress(DeskhandError):
            if self._tap:
                await asyncio.to_thread(self._tap.catch_up)

    async def _layout(self) -> Layout:
        with suppress(DeskhandError):
            return await asyncio.to_thread(layout_of, self._display)
        return Layout()

    async def _look(self, point: Point | None = None, *, unless: bool = False) -> None:
        if unless:
            return
        async with self._looking:
            seat, notes = self._seat, self._notes
            if (front := notes.sight.layout.front) and seat.private and not seat.frozen:
                with suppress(DeskhandError):
                    await asyncio.to_thread(self._display.heard, front)
            await self._catch_up()
            notes.echoes.sight_begins()
            inputs, layout = self._inputs, await self._layout()
            pointed = layout.at(point) if point else None if seat.private else layout.pointed
            sight = await take_sight(self._desktops, seat, layout, self.policy, pointed)
            await self._catch_up()
            await notes.echoes.mend(sight)
            # One that an input overtook shows neither what was before it nor what came of it.
            if inputs == self._inputs and not self.ended:
                notes.see(sight)

    async def _told(self, done: Deed | entering.Entering) -> list[Worked]:
        window = done.window if isinstance(done, Deed) else done.seen.window
        noted = partial(Worked, self._seat.hand, window.program)
        if isinstance(done, Deed):
            new = () if done.action == "fill" else done.appeared
            found = [noted(done.action, await self._mark(done), done.text, appeared=new)]
        else:
            found = [noted(action, mark, text or "", text is None) for action, mark, text in done.entries()]
        if found and not self._seat.private and (command := self._started(window)):
            found.insert(0, noted("open", text=command))
        return [marking.as_far_as_allowed(each, self.policy, window.title) for each in found]

    async def _mark(self, deed: Deed) -> Mark:
        if deed.point and (seen := deed.before) and seen.picture:
            point = pixels.in_picture(deed.window, deed.point)
            with suppress(DeskhandError):
                words = await self._desktops.spotter.words(deed.window, seen.picture, point)
                return marking.words_at(words, point, seen.title)
        return deed.mark

    def _started(self, window: Window) -> str:
        """The command of a program that the person opened. Arguments that are no files may be secret."""
        known, self._worked_in = self._worked_in, self._worked_in | {window.pid}
        with suppress(psutil.Error, ValueError):
            process = psutil.Process(window.pid)
            family = {window.pid, *(each.pid for each in process.parents())}
            if window.pid not in self._at_first and not family & known:
                program, *arguments = process.cmdline()
                name, site = os.path.basename(program), self._desktops.site
                paths = (os.path.join(process.cwd(), each) for each in arguments)
                files = [site.shown(os.path.realpath(each)) for each in paths if os.path.isfile(each)]
                return shlex.join([name if shutil.which(name) else process.exe(), *files])
        return ""
