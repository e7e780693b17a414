"""The steps that change something on a desktop, and what they report."""

import asyncio
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from deskhand.core.desktops import LookAtWindow, OpenProgram, WorkWindow
from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.orders import Report
from deskhand.host.desktop import acting, aiming, outline, reaching
from deskhand.host.desktop.aiming import Plan, Target
from deskhand.host.desktop.controls import Window
from deskhand.host.desktop.hand import CHANGED, Closed, Desktops
from deskhand.host.desktop.own import OFF_LIMITS
from deskhand.host.desktop.private import Private
from deskhand.host.desktop.refs import Referent
from deskhand.host.desktop.seat import Seat
from deskhand.host.desktop.telling import Teller, bare_scene, trail
from deskhand.host.permit import Permit
from deskhand.host.shell.confinement import Confinement
from deskhand.host.shell.environment import looks_secret

_OPEN_SECONDS, _EXPECT_SECONDS, _LONG_EXPECT_SECONDS = 60, 5, 60
_LOCKED = "The screen is locked, or another user has it, so nothing was sent."
_BOUNDS_MOVED = (
    "What programs may see or change is no longer what it was when the private desktop started, so it was "
    "closed. Open the program again with desktop_open."
)


@dataclass
class Work:
    desktops: Desktops
    permit: Permit
    halt: asyncio.Event
    confine: Callable[[], Confinement]
    read: tuple[str, ...] = ()
    """The windows that were read after the action."""

    async def perform(self, action: OpenProgram | WorkWindow) -> Report:
        where = await self.desktops.where(action)
        teller = self.desktops.teller(self.permit.order.policy, action.viewer, await self.desktops.lit(where))
        try:
            if isinstance(action, OpenProgram):
                opening = Referent(where, os.path.basename(action.program).lower(), "")
                report = await self.desktops.recorded(opening, lambda: self._open(action, opening, teller))
            else:
                referent = self.desktops.refs.find(action.ref)
                report = await self.desktops.recorded(referent, lambda: self._work(action, referent, teller))
        finally:
            if seat := self.desktops.opened(where):
                await seat.rest(self.read)
        return (
            replace(report, refused_hosts=seat.private.newly_refused()) if seat and seat.private else report
        )

    async def _wake(self, *, start: bool) -> Seat | None:
        confinement = await asyncio.to_thread(self.confine)
        seat, _ = await self.desktops.windows("private")
        if seat and seat.private and not seat.private.keeps_to(confinement):
            await self.desktops.drop("private")
            if not start:
                raise Closed(_BOUNDS_MOVED)
            seat = None
        if not seat and start:
            private = await Private.started(self.permit.site.workspace, self.permit.site.scratch, confinement)
            try:
                seat = self.desktops.keep(await Seat.on(private))
            except BaseException:
                await private.end()
                raise
        if seat and seat.private:
            seat.private.allow(self.permit)
            await asyncio.to_thread(seat.private.thaw)
        return seat

    async def _open(self, action: OpenProgram, opening: Referent, teller: Teller) -> Report:
        self.permit.require_command(shlex.join(words := [action.program, *action.arguments]))
        if opening.where == "private":
            await self._wake(start=True)
        seat, before = await self.desktops.windows(opening.where)
        assert seat
        ended = await asyncio.to_thread(seat.private.launch if seat.private else self._launch, words)
        deadline, fresh = time.monotonic() + _OPEN_SECONDS, list[Window]()
        while not (fresh or self.halt.is_set() or time.monotonic() > deadline):
            last_words = ended()
            await (asyncio.sleep(0.1) if last_words is None else seat.settle(None, self.halt))
            titles = {each.key: each.title for each in before}
            fresh = [each for each in await seat.windows() if titles.get(each.key) != each.title]
            fresh = [each for each in fresh if seat.private or opening.program[:5] in each.program]
            if last_words is not None and not fresh:
                raise DeskhandError(f"{action.program} ended and showed no window. {last_words}".strip())
        if not fresh:
            raise DeskhandError(
                f"{action.program} has shown no window yet. desktop_windows lists it once it does."
            )
        await seat.settle(fresh[-1].pid, self.halt)
        windows = await seat.windows()
        front = [each for each in windows if each.pid == fresh[-1].pid] or windows or fresh
        report = await self._show(seat, front[-1], teller, opening.program)
        scene = report.scene and replace(report.scene, action="open")
        return replace(report, scene=scene, verified="its window opened")

    def _launch(self, words: list[str]) -> Callable[[], str | None]:
        """On the user's desktop, where it is theirs and outlives the task."""
        if sys.platform == "darwin":
            words = ["/usr/bin/open", "-a", *words]
        elif not shutil.which(words[0]):
            raise DeskhandError(f"There is no program {words[0]} here.")
        env = {name: value for name, value in os.environ.items() if not looks_secret(name, value)}
        nowhere, folder = subprocess.DEVNULL, self.permit.site.workspace
        started = subprocess.Popen(
            words, cwd=folder, env=env, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        # Many hand over to another process, and end at once.
        return lambda: f"Its exit code is {code}." if (code := started.poll()) else None

    async def _work(self, action: WorkWindow, referent: Referent, teller: Teller) -> Report:
        target, order = await self.desktops.find(referent), self.permit.order
        seat, window = target.seat, target.window
        if seat.private:
            await self._wake(start=False)
        before = await seat.windows()
        blocking = [each for each in before if each.pid == window.pid and each.modal]
        if blocking and blocking[-1].key != window.key and action.move != "wait":
            raise DeskhandError(f"A dialog has to be answered first: {teller.name(seat, blocking[-1])}.")
        if aiming.is_real(action, target):
            await self._take_the_front(action, target)
        target = await self._again(referent, real=aiming.is_real(action, target))
        plan = await aiming.plan(action, target)
        if not set(aiming.effects(plan, target)) <= set(order.effects):
            raise DeskhandError(CHANGED)
        was, lines = await self._shows(seat, window, action.expect, teller), teller.lines(target)
        whole = replace(referent, control="", words="")
        try:
            doing = acting.Doing(order, target, self.halt, lambda: self._again(whole, real=True))
            path, trouble = await doing.do(action, plan), ""
        except (DeskhandError, OSError) as error:
            quoting = isinstance(error, acting.Quoting) and teller.withholds(window.program)
            path, trouble = plan.path, "That could not be done, or only in part." if quoting else str(error)
        await seat.settle(window.pid, self.halt)
        verified, verdict = (
            ("", trouble) if trouble else await self._verify(action, plan, target, was, teller)
        )
        report = await self._changes(target, before, lines, teller)
        done = plan.handles[-1]
        scene = report.scene and replace(
            report.scene, action=done.action, control=trail(path) or (done.control,)
        )
        failed = bool(trouble or (action.expect and verdict.startswith("Not as")))
        text = "\n".join(filter(None, (verdict, report.text)))
        return replace(
            report, text=text, outcome="failed" if failed else "done", verified=verified, scene=scene
        )

    async def _take_the_front(self, action: WorkWindow, target: Target) -> None:
        await self._check_lit(target.seat)
        await asyncio.to_thread(target.seat.display.front, target.window)
        if target.path and action.move in ("keys", "type"):
            await target.seat.reader.focus(target.path[-1])
        if action.move == "keys" and "+" in action.text:
            await target.seat.menus(target.window, anew=True)

    async def _again(self, referent: Referent, *, real: bool) -> Target:
        target = await self.desktops.find(referent)
        if real:
            await self._check_lit(target.seat)
        return target

    async def _check_lit(self, seat: Seat) -> None:
        if not await self.desktops.lit(seat.where):
            raise DeskhandError(_LOCKED)

    async def _shows(self, seat: Seat, window: Window, text: str, teller: Teller) -> bool:
        """Whether any window of the program has these words."""
        wanted = " ".join(text.split()).casefold()
        for each in reversed(await seat.windows()) if wanted else ():
            with suppress(DeskhandError):
                if each.pid == window.pid:
                    target = await self.desktops.target(seat, each)
                    said = [f"{c.name} {c.value}" for c in (target.root.showing() if target.root else ())]
                    if (
                        wanted not in each.title.casefold()
                        and teller.lit
                        and not outline.has_controls(target.root)
                    ):
                        said += [words.text for words in await target.words()]
                    if wanted in " ".join(" ".join([each.title, *said]).split()).casefold():
                        return True
        return False

    async def _verify(
        self, action: WorkWindow, plan: Plan, target: Target, was: bool, teller: Teller
    ) -> tuple[str, str]:
        """How it was verified, and what the model is told of that."""
        seat, window, expect = target.seat, target.window, action.expect
        if teller.withholds(window.program):  # A yes or a no would spell out what it shows.
            return "", "Done, unverified."
        if not expect:
            read_back = plan.move == "fill" and await self._holds(target, plan, action.text)
            return (
                ("the field was read back", "Done, and read back.")
                if read_back
                else ("", "Done, unverified.")
            )
        waiting = plan.move == "wait"
        patience = (
            (acting.seconds(action.text) if action.text else _LONG_EXPECT_SECONDS)
            if waiting
            else _EXPECT_SECONDS
        )
        deadline = time.monotonic() + patience
        while not await self._shows(seat, window, expect, teller):
            if self.halt.is_set() or time.monotonic() > deadline:
                return (
                    "",
                    f"Not as expected: it was done, but “{expect}” does not show. Do not just repeat it.",
                )
            await asyncio.sleep(0.4)
        if was and not waiting:
            return "", f"Done, unverified: “{expect}” showed before, too."
        return f"the window shows “{expect}”", f"Done, and “{expect}” shows."

    async def _holds(self, target: Target, plan: Plan, text: str) -> bool:
        root = await target.seat.controls(target.window)
        field = next((each for each in (root.all() if root else ()) if each.key == plan.path[-1].key), None)
        if field and field.role == "combobox":
            return any(
                reaching.same(said, text) for said in (field.name, *(each.value for each in field.all()))
            )
        return bool(field and field.role != "password" and field.value == text)

    async def _changes(
        self, old: Target, before: list[Window], lines: outline.Lines, teller: Teller
    ) -> Report:
        seat, program, known = old.seat, old.window.program, {each.key for each in before}
        windows = await seat.windows()
        own = [each for each in windows if each.pid == old.window.pid]
        new = [each for each in windows if each.key not in known and self.desktops.open_to_us(seat, each)]
        still = next((each for each in own if each.key == old.window.key), None)
        shown = next((each for each in reversed(new) if each in own), still or (own[-1] if own else None))
        notes = [] if still else ["The window has closed." if own else f"The program {program} has closed."]
        notes += [
            f"Also opened: {teller.name(seat, each, titled=each in own)}." for each in new if each != shown
        ]
        if not shown:
            report = Report(scene=bare_scene(seat, old.window))
        elif shown != still:
            report = await self._show(seat, shown, teller, program)
        else:
            report = await self._show(seat, shown, teller, program, (old.window.title, lines))
        return replace(report, text="\n".join(filter(None, (*notes, report.text))))

    async def _show(
        self,
        seat: Seat,
        window: Window,
        teller: Teller,
        judged: str,
        was: tuple[str, outline.Lines] | None = None,
    ) -> Report:
        try:
            target = await self.desktops.target(seat, window)
        except Refused:
            return Report(OFF_LIMITS, scene=replace(bare_scene(seat, window), title=""))
        if window.program != judged and teller.policy.judge(target.view).verdict != "allow":
            text = f"It opened {teller.name(seat, window, titled=False)}. Look at that to go on."
            return Report(text, scene=bare_scene(seat, window))
        self.read = (window.key,)
        if not was:
            return await teller.look(target)
        rows = outline.changes(was[1], teller.lines(target))
        if not rows and outline.has_controls(target.root):
            rows = ["Its title changed." if was[0] != window.title else "None of its controls changed."]
        return await teller.report(target, rows, LookAtWindow("", teller.viewer))
